# Parses the standard headers, and GoogleTest's, once and not in every unit. scripts/lib/cached_tidy.py has
# clang-tidy do the same with the headers that CMake writes here.
set(common_headers
  algorithm array atomic chrono condition_variable deque functional map memory mutex optional ranges set span
  string string_view thread unordered_map unordered_set utility variant vector fmt/core.h)
list(TRANSFORM common_headers REPLACE ".+" "<\\0>")

# Unless it is told so, ccache stores nothing that makes or uses a precompiled header.
function(allow_in_ccache target sloppiness)
  set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER
    env CCACHE_SLOPPINESS=${sloppiness} ${CMAKE_CXX_COMPILER_LAUNCHER})
endfunction()

function(add_precompiled name)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/${name}.cc" CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/${name}.cc")
  target_precompile_headers(${name} PRIVATE ${ARGN})
  target_include_directories(${name} SYSTEM PRIVATE ${FMT_INCLUDE_DIR})
  # gcc never writes the same bytes twice, so a miss here is a miss for every unit. ccache must therefore
  # accept the header though CMake has only just written it.
  allow_in_ccache(${name} pch_defines,time_macros,include_file_ctime,include_file_mtime)
endfunction()

function(use_precompiled folder name)
  if(folder STREQUAL "${PROJECT_SOURCE_DIR}/tests")
    set(name tenon_test_pch)
  endif()
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "^(EXECUTABLE|STATIC_LIBRARY)$")
      target_precompile_headers(${target} REUSE_FROM ${name})
      # A target whose flags do not fit only compiles more slowly.
      target_compile_options(${target} PRIVATE -Wno-error=invalid-pch)
      allow_in_ccache(${target} pch_defines,time_macros)
    endif()
  endforeach()
  get_directory_property(below DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(each IN LISTS below)
    use_precompiled("${each}" ${name})
  endforeach()
endfunction()

add_precompiled(tenon_pch ${common_headers})
if(TENON_TESTS)
  find_package(GTest REQUIRED)
  add_precompiled(tenon_test_pch ${common_headers} <filesystem> <gtest/gtest.h>)
  target_link_libraries(tenon_test_pch PRIVATE GTest::gtest)
  target_compile_options(tenon_test_pch PRIVATE $<TARGET_PROPERTY:tenon_test_support,INTERFACE_COMPILE_OPTIONS>)
endif()
use_precompiled("${PROJECT_SOURCE_DIR}" tenon_pch)
