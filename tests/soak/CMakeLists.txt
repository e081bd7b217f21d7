add_executable(tenon_soak_tests
  cmake_model.cc
  cxx_model.cc
  disk.cc
  faults_test.cc
  incremental_test.cc
  model.cc
  modules_model.cc
  saved_test.cc
  trial.cc)
target_link_libraries(tenon_soak_tests PRIVATE tenon_test_support GTest::gtest_main)
end_to_end_tests(tenon_soak_tests)
