add_executable(tenon_fetch_e2e
  download_test.cc
  edit_test.cc
  git_test.cc
  lock_test.cc
  patch_test.cc
  patch_tools_test.cc
  private_test.cc
  servers.cc
  sources.cc
  submodules_test.cc
  template_test.cc
  unpack_test.cc
  vendor_test.cc)
target_link_libraries(tenon_fetch_e2e PRIVATE tenon_test_support GTest::gtest_main)
end_to_end_tests(tenon_fetch_e2e)
