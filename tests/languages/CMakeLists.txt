add_executable(tenon_language_tests
  bindings_test.cc
  d_test.cc
  examples_test.cc
  packages.cc
  pascal_test.cc)
target_link_libraries(tenon_language_tests PRIVATE tenon_test_support GTest::gtest_main)
end_to_end_tests(tenon_language_tests)
