add_executable(tenon_script_tests
  ../link/tools.cc
  context_test.cc
  examples_test.cc
  faults_test.cc
  packages_test.cc
  rules_test.cc
  run_test.cc
  scripts.cc)
target_link_libraries(tenon_script_tests PRIVATE tenon_test_support GTest::gtest_main)
add_dependencies(tenon_script_tests tenon)

file(GENERATE OUTPUT "$<TARGET_FILE:tenon_script_tests>.paths"
  CONTENT "$<TARGET_FILE:tenon>\n${PROJECT_SOURCE_DIR}\n")

gtest_discover_tests(tenon_script_tests
  DISCOVERY_MODE PRE_TEST
  DISCOVERY_TIMEOUT 60
  NO_PRETTY_VALUES
  PROPERTIES LABELS e2e TIMEOUT 1800)
