find_package(GTest REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
include(GoogleTest)

add_library(tenon_test_support STATIC
  support/archive.cc
  support/files.cc
  support/gate.cc
  support/machine.cc
  support/process.cc
  support/project.cc
  support/report.cc)
target_include_directories(tenon_test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(tenon_test_support
  PUBLIC GTest::gtest Threads::Threads
  PRIVATE LibArchive::LibArchive nlohmann_json::nlohmann_json)
# These tests spend their time in other processes, so optimising them only slows the build.
target_compile_options(tenon_test_support PUBLIC -O0 -g1)

# Always compiled, so that it is linted.
add_library(tenon_sanitizer_options OBJECT support/sanitizer_options.cc)

# For a program whose tests run the real `tenon`.
function(end_to_end_tests name)
  add_dependencies(${name} tenon)
  # Read at run time: compiled in, the paths would keep ccache from sharing objects between checkouts.
  file(GENERATE OUTPUT "$<TARGET_FILE:${name}>.paths" CONTENT "$<TARGET_FILE:tenon>\n${PROJECT_SOURCE_DIR}\n")
  gtest_discover_tests(${name}
    DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60
    NO_PRETTY_VALUES
    PROPERTIES LABELS e2e TIMEOUT 1800)
endfunction()

add_executable(tenon_e2e
  e2e/cache_test.cc
  e2e/cli_test.cc
  e2e/engine_test.cc
  e2e/examples_test.cc
  e2e/junit_test.cc
  e2e/machine_test.cc
  e2e/manifest_test.cc
  e2e/names_test.cc
  e2e/observer_test.cc
  e2e/packages_test.cc
  e2e/pch_test.cc
  e2e/rebuild_test.cc
  e2e/saved_graph_test.cc
  e2e/reference_test.cc
  e2e/sandbox_test.cc
  e2e/test_cases_test.cc
  e2e/test_commands_test.cc
  e2e/test_runs_test.cc
  e2e/testing_test.cc
  e2e/toolchain_test.cc
  e2e/trees_test.cc
  e2e/watch_test.cc)
target_link_libraries(tenon_e2e PRIVATE tenon_test_support GTest::gtest_main)
end_to_end_tests(tenon_e2e)

add_subdirectory(link)
include(unit.cmake)

add_subdirectory(compile)
add_subdirectory(developing)
add_subdirectory(docs)
add_subdirectory(driver)
add_subdirectory(fetch)
add_subdirectory(fuzz)
add_subdirectory(install)
add_subdirectory(ninja)
add_subdirectory(out)
add_subdirectory(scripts)
add_subdirectory(soak)
add_subdirectory(starlark)
add_subdirectory(bind)
add_subdirectory(languages)
add_subdirectory(remote)
add_subdirectory(audit)
add_subdirectory(release)
add_subdirectory(workspaces)
add_subdirectory(foreign)
