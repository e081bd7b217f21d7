add_executable(tenon_out_tests
  command_line_test.cc
  folders_test.cc
  ownership_test.cc
  records_test.cc
  stale_test.cc)
target_link_libraries(tenon_out_tests PRIVATE tenon_test_support GTest::gtest_main)
end_to_end_tests(tenon_out_tests)
