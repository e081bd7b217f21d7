find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBGIT2 REQUIRED IMPORTED_TARGET libgit2)

# The helpers' own code is in no library, so the test takes their objects.
add_executable(tenon_mutation_tests
  mutation_test.cc
  $<FILTER:$<TARGET_OBJECTS:tenon-patch>,INCLUDE,/\(diff|header_names|hunks\)\\.cc>
  $<FILTER:$<TARGET_OBJECTS:tenon-fetch>,EXCLUDE,\(main|sanitizer_options\)\\.cc>)
target_link_libraries(tenon_mutation_tests
  PRIVATE tenon_net tenon_ninja tenon_project tenon_starlark tenon_test_support GTest::gtest_main PkgConfig::LIBGIT2)
add_dependencies(tenon_mutation_tests tenon-fetch tenon-patch)
gtest_discover_tests(tenon_mutation_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES LABELS unit)

# tenon_fuzzer(NAME [SOURCES ...] [LINKS ...])
# NAME_fuzz.cc joins the mutation test and, in the build of scripts/fuzz, becomes the program fuzz_NAME. That
# compiles only the sources named; the linker drops their other functions, with all that those would need.
function(tenon_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  target_sources(tenon_mutation_tests PRIVATE ${name}_fuzz.cc)
  if(NOT CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
    return()
  endif()
  list(TRANSFORM arg_SOURCES PREPEND "${PROJECT_SOURCE_DIR}/")
  add_executable(fuzz_${name} ${name}_fuzz.cc ${arg_SOURCES})
  target_include_directories(fuzz_${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_definitions(fuzz_${name} PRIVATE $<TARGET_PROPERTY:tenon_project,COMPILE_DEFINITIONS>)
  target_compile_options(fuzz_${name} PRIVATE -ffunction-sections -fdata-sections)
  target_link_libraries(fuzz_${name} PRIVATE tenon_libfuzzer ${arg_LINKS})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer -fuse-ld=lld LINKER:--gc-sections)
endfunction()

# Always compiled, so that it is linted and cannot rot.
add_library(tenon_libfuzzer OBJECT libfuzzer.cc)
target_include_directories(tenon_libfuzzer PUBLIC ..)
target_link_libraries(tenon_libfuzzer PUBLIC tenon_base)

set(toml project/manifest/document.cc project/manifest/toml_library.cc)
set(fetch attempts.cc git_failure.cc git_remote.cc http.cc repository.cc url.cc)
list(TRANSFORM fetch PREPEND actions/fetch/program/)
file(GLOB_RECURSE link RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/actions/link/*.cc")
list(REMOVE_ITEM link actions/link/link.cc)

tenon_fuzzer(git_output SOURCES ${fetch} LINKS tenon_net PkgConfig::LIBGIT2)
tenon_fuzzer(journal SOURCES engine/journal.cc)
tenon_fuzzer(link_map SOURCES ${link})
tenon_fuzzer(lock SOURCES project/manifest/source.cc project/sources/lock.cc ${toml})
tenon_fuzzer(manifest_edit SOURCES project/manifest/edit.cc ${toml})
tenon_fuzzer(ninja LINKS tenon_ninja)
tenon_fuzzer(patch
  SOURCES actions/patch/program/diff.cc actions/patch/program/header_names.cc actions/patch/program/hunks.cc)
tenon_fuzzer(path_set SOURCES engine/keys.cc)
tenon_fuzzer(result SOURCES engine/result.cc)
tenon_fuzzer(starlark LINKS tenon_starlark)
tenon_fuzzer(state SOURCES engine/result.cc engine/state.cc)
tenon_fuzzer(tree SOURCES cache/tree.cc)
tenon_fuzzer(url SOURCES actions/fetch/program/url.cc LINKS tenon_net)
