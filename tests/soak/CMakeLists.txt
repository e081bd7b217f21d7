add_executable(tenon_soak_tests
  disk.cc
  faults_test.cc
  incremental_test.cc
  model.cc
  saved_test.cc
  trial.cc)
target_link_libraries(tenon_soak_tests PRIVATE tenon_test_support GTest::gtest_main)
add_dependencies(tenon_soak_tests tenon)

file(GENERATE OUTPUT "$<TARGET_FILE:tenon_soak_tests>.paths"
  CONTENT "$<TARGET_FILE:tenon>\n${PROJECT_SOURCE_DIR}\n")

gtest_discover_tests(tenon_soak_tests
  DISCOVERY_MODE PRE_TEST
  DISCOVERY_TIMEOUT 60
  NO_PRETTY_VALUES
  PROPERTIES LABELS e2e TIMEOUT 1800)
