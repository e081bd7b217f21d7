# Apart from the end-to-end tests, which also run against a Tenon that CMake did not build.
add_executable(tenon_install_tests install_test.cc)
target_link_libraries(tenon_install_tests PRIVATE tenon_test_support GTest::gtest_main)
end_to_end_tests(tenon_install_tests)
