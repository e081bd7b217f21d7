add_executable(tenon_release_tests
  ci_test.cc
  dist_test.cc
  functions_test.cc
  saved_audit_test.cc
  targets_test.cc
  toolchains_test.cc)
target_link_libraries(tenon_release_tests
  PRIVATE tenon_audit tenon_audit_tools tenon_link_tools tenon_remote_servers GTest::gtest_main)
end_to_end_tests(tenon_release_tests)
