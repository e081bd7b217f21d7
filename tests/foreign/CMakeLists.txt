add_executable(tenon_foreign_tests
  audit_test.cc
  configure_test.cc
  dependencies_test.cc
  edges_test.cc
  examples_test.cc
  foreign.cc
  members_test.cc
  project_test.cc
  tests_test.cc
  ../fetch/servers.cc
  ../fetch/sources.cc)
target_link_libraries(tenon_foreign_tests PRIVATE tenon_link_tools tenon_remote_servers GTest::gtest_main)
end_to_end_tests(tenon_foreign_tests)
