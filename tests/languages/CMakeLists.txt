add_executable(tenon_language_tests
  bindings_test.cc
  d_test.cc
  examples_test.cc
  packages.cc
  pascal_test.cc)
target_link_libraries(tenon_language_tests PRIVATE tenon_test_support GTest::gtest_main)
add_dependencies(tenon_language_tests tenon)

file(GENERATE OUTPUT "$<TARGET_FILE:tenon_language_tests>.paths"
  CONTENT "$<TARGET_FILE:tenon>\n${PROJECT_SOURCE_DIR}\n")

gtest_discover_tests(tenon_language_tests
  DISCOVERY_MODE PRE_TEST
  DISCOVERY_TIMEOUT 60
  NO_PRETTY_VALUES
  PROPERTIES LABELS e2e TIMEOUT 1800)
