# Apart from the end-to-end tests, which also run against a Tenon that CMake did not build.
add_executable(tenon_install_tests install_test.cc)
target_link_libraries(tenon_install_tests PRIVATE tenon_test_support GTest::gtest_main)
add_dependencies(tenon_install_tests tenon)

file(GENERATE OUTPUT "$<TARGET_FILE:tenon_install_tests>.paths"
  CONTENT "$<TARGET_FILE:tenon>\n${PROJECT_SOURCE_DIR}\n")

gtest_discover_tests(tenon_install_tests
  DISCOVERY_MODE PRE_TEST
  NO_PRETTY_VALUES
  PROPERTIES LABELS e2e TIMEOUT 1800)
