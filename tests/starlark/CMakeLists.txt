add_executable(tenon_starlark_test
  embedding_test.cc
  host.cc
  limits_test.cc
  property_test.cc
  scripts_test.cc)
target_link_libraries(tenon_starlark_test PRIVATE tenon_starlark GTest::gtest_main Threads::Threads)
# The time goes to the library.
target_compile_options(tenon_starlark_test PRIVATE -O0 -g1)

# Read at run time: compiled in, the path would keep ccache from sharing objects between checkouts.
file(GENERATE OUTPUT "$<TARGET_FILE:tenon_starlark_test>.scripts" CONTENT "${CMAKE_CURRENT_SOURCE_DIR}/scripts")

gtest_discover_tests(tenon_starlark_test
  DISCOVERY_MODE PRE_TEST
  DISCOVERY_TIMEOUT 60
  NO_PRETTY_VALUES
  PROPERTIES LABELS unit)
