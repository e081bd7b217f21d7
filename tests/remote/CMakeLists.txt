add_library(tenon_remote_servers STATIC servers.cc)
target_link_libraries(tenon_remote_servers PUBLIC tenon_test_support)

function(remote_tests name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE tenon_remote_servers GTest::gtest_main)
  # One folder below the build's, as `tenon` is, so that remote::Client finds its helper.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  file(GENERATE OUTPUT "$<TARGET_FILE:${name}>.paths" CONTENT "$<TARGET_FILE:tenon>\n${PROJECT_SOURCE_DIR}\n")
endfunction()

remote_tests(tenon_remote_client access_test.cc execute_test.cc fault_test.cc test_client.cc transfer_test.cc)
target_link_libraries(tenon_remote_client PRIVATE tenon_remote)
add_dependencies(tenon_remote_client tenon-remote)
gtest_discover_tests(tenon_remote_client
  DISCOVERY_MODE PRE_TEST
  NO_PRETTY_VALUES
  PROPERTIES LABELS unit TIMEOUT 600)

remote_tests(tenon_remote_e2e farm_test.cc hosted_test.cc settings_test.cc sharing_test.cc test_results_test.cc)
add_dependencies(tenon_remote_e2e tenon)
gtest_discover_tests(tenon_remote_e2e
  DISCOVERY_MODE PRE_TEST
  NO_PRETTY_VALUES
  PROPERTIES LABELS e2e TIMEOUT 1800)

# Built with the rest, so that it cannot rot, but run only by scripts/test-executor.
remote_tests(tenon_remote_slow slow_test.cc)
add_dependencies(tenon_remote_slow tenon)
