add_executable(tenon_link_tests
  cross_test.cc
  errors_test.cc
  examples_test.cc
  install_test.cc
  making_test.cc
  map_test.cc
  profiles_test.cc
  taking_test.cc
  tools.cc)
target_link_libraries(tenon_link_tests PRIVATE tenon_actions tenon_test_support GTest::gtest_main)
add_dependencies(tenon_link_tests tenon)

file(GENERATE OUTPUT "$<TARGET_FILE:tenon_link_tests>.paths"
  CONTENT "$<TARGET_FILE:tenon>\n${PROJECT_SOURCE_DIR}\n")

gtest_discover_tests(tenon_link_tests
  DISCOVERY_MODE PRE_TEST
  DISCOVERY_TIMEOUT 60
  NO_PRETTY_VALUES
  PROPERTIES LABELS e2e TIMEOUT 1800)
