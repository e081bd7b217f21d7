add_executable(tenon_bind_tests
  command_test.cc
  golden_test.cc
  languages_test.cc
  layout_test.cc
  libraries_test.cc
  random_records.cc
  values_test.cc
  workspace.cc)
target_link_libraries(tenon_bind_tests PRIVATE tenon_test_support GTest::gtest_main)
add_dependencies(tenon_bind_tests tenon-bind)

# The support library looks for these beside each test program. Helpers lie at a fixed place from `tenon`.
file(GENERATE OUTPUT "$<TARGET_FILE:tenon_bind_tests>.paths"
  CONTENT "$<TARGET_FILE:tenon>\n${PROJECT_SOURCE_DIR}\n")

gtest_discover_tests(tenon_bind_tests
  DISCOVERY_MODE PRE_TEST
  DISCOVERY_TIMEOUT 60
  NO_PRETTY_VALUES
  PROPERTIES LABELS bind TIMEOUT 600)
