add_executable(tenon_fetch_e2e
  download_test.cc
  edit_test.cc
  git_test.cc
  lock_test.cc
  patch_test.cc
  private_test.cc
  servers.cc
  sources.cc)
target_link_libraries(tenon_fetch_e2e PRIVATE tenon_test_support GTest::gtest_main)
add_dependencies(tenon_fetch_e2e tenon)

file(GENERATE OUTPUT "$<TARGET_FILE:tenon_fetch_e2e>.paths" CONTENT "$<TARGET_FILE:tenon>\n${PROJECT_SOURCE_DIR}\n")

gtest_discover_tests(tenon_fetch_e2e
  DISCOVERY_MODE PRE_TEST
  DISCOVERY_TIMEOUT 60
  NO_PRETTY_VALUES
  PROPERTIES LABELS e2e TIMEOUT 600)
