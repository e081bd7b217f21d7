add_executable(tenon_docs_tests
  commands_test.cc
  links_test.cc
  markdown.cc
  samples_test.cc
  tutorial_test.cc)
target_link_libraries(tenon_docs_tests PRIVATE tenon_test_support GTest::gtest_main)
end_to_end_tests(tenon_docs_tests)
