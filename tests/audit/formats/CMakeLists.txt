add_executable(tenon_formats_tests
  formats_test.cc
  page_test.cc
  subjects.cc)
target_link_libraries(tenon_formats_tests
  PRIVATE tenon_audit tenon_test_support nlohmann_json::nlohmann_json GTest::gtest_main)
add_dependencies(tenon_formats_tests tenon)

file(GENERATE OUTPUT "$<TARGET_FILE:tenon_formats_tests>.paths"
  CONTENT "$<TARGET_FILE:tenon>\n${PROJECT_SOURCE_DIR}\n")

gtest_discover_tests(tenon_formats_tests
  DISCOVERY_MODE PRE_TEST
  DISCOVERY_TIMEOUT 60
  NO_PRETTY_VALUES
  PROPERTIES LABELS e2e TIMEOUT 600)
