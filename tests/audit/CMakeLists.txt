add_library(tenon_audit_tools STATIC audited.cc)
target_link_libraries(tenon_audit_tools PUBLIC tenon_link_tools)

add_executable(tenon_audit_tests
  audit_test.cc
  formats/formats_test.cc
  formats/page_test.cc
  formats/subjects.cc
  graph_test.cc
  outside_test.cc
  questions_test.cc
  verify_test.cc
  why_test.cc)
target_link_libraries(tenon_audit_tests
  PRIVATE tenon_audit tenon_audit_tools tenon_remote_servers nlohmann_json::nlohmann_json GTest::gtest_main)
end_to_end_tests(tenon_audit_tests)
