add_library(tenon_link_tools STATIC tools.cc)
target_link_libraries(tenon_link_tools PUBLIC tenon_test_support)

add_executable(tenon_link_tests
  cross_test.cc
  cxx_library_test.cc
  errors_test.cc
  examples_test.cc
  install_test.cc
  line_test.cc
  making_test.cc
  map_test.cc
  pkg_config_test.cc
  profiles_test.cc
  taking_test.cc)
target_link_libraries(tenon_link_tests PRIVATE tenon_actions tenon_link_tools GTest::gtest_main)
end_to_end_tests(tenon_link_tests)
