add_executable(tenon_driver_tests
  checks_test.cc
  link_options_test.cc
  openmp_test.cc
  sources_test.cc
  windows_test.cc
  ../foreign/foreign.cc)
target_link_libraries(tenon_driver_tests PRIVATE tenon_link_tools GTest::gtest_main)
end_to_end_tests(tenon_driver_tests)
