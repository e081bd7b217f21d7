add_executable(tenon_workspace_tests
  choosing_test.cc
  commands_test.cc
  examples_test.cc
  features_test.cc
  fetched_test.cc
  git_test.cc
  libraries_test.cc
  members_test.cc
  programs_test.cc
  shared_test.cc
  workspace.cc
  ../fetch/servers.cc
  ../fetch/sources.cc)
target_link_libraries(tenon_workspace_tests PRIVATE tenon_link_tools GTest::gtest_main)
end_to_end_tests(tenon_workspace_tests)
