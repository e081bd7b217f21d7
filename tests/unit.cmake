add_executable(tenon_unit
  base/filesystem_test.cc
  base/glob_test.cc
  engine/attempts_test.cc
  engine/dynamic_test.cc
  engine/fake_build.cc
  engine/keys_test.cc
  engine/random_graph_test.cc
  engine/resources_test.cc
  engine/scheduling_test.cc
  sandbox/file_broker_test.cc
  sandbox/view_test.cc)
target_link_libraries(tenon_unit PRIVATE tenon_actions tenon_test_support GTest::gtest_main)
# The linker keeps the tests' copy of an inline function. Were that of `shared_ptr` not instrumented, TSan would miss
# its atomics, and report races in the engine that are not there.
if(TENON_SANITIZE STREQUAL thread)
  target_compile_options(tenon_unit PRIVATE -fsanitize=thread)
endif()
gtest_discover_tests(tenon_unit DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit)
