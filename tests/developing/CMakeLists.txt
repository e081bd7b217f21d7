add_executable(tenon_developing_tests
  check_test.cc
  coverage_test.cc
  debug_test.cc
  setup_test.cc
  watch_run_test.cc)
target_link_libraries(tenon_developing_tests PRIVATE tenon_test_support GTest::gtest_main)
end_to_end_tests(tenon_developing_tests)
