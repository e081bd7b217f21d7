add_executable(tenon_script_tests
  ../link/tools.cc
  context_test.cc
  examples_test.cc
  faults_test.cc
  overlap_test.cc
  packages_test.cc
  profile_test.cc
  rules_test.cc
  run_test.cc
  scripts.cc)
target_link_libraries(tenon_script_tests PRIVATE tenon_test_support GTest::gtest_main)
end_to_end_tests(tenon_script_tests)
