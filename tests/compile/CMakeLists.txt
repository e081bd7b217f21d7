add_executable(tenon_compile_tests
  automatic_headers_test.cc
  flag_paths_test.cc
  long_include_path_test.cc
  modules_test.cc
  new_tools_test.cc
  side_files_test.cc
  skipped_test.cc
  system_headers_test.cc)
target_link_libraries(tenon_compile_tests PRIVATE tenon_test_support GTest::gtest_main)
end_to_end_tests(tenon_compile_tests)
