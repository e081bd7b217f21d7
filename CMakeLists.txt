cmake_minimum_required(VERSION 3.22)
project(tenon VERSION 0.1.0 LANGUAGES CXX)

option(TENON_TESTS "Build the tests" ON)
option(TENON_WERROR "Treat compiler warnings as errors" OFF)
option(TENON_PCH "Have gcc precompile the standard headers" OFF)
set(TENON_SANITIZE "" CACHE STRING "What follows -fsanitize=, as scripts/test sets it")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Members that an initialiser leaves out take their defaults, on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # gcc 12 reports overlaps and overflows in the standard library's inlined code that are not there.
  add_compile_options(-Wno-restrict -Wno-array-bounds -Wno-stringop-overflow)
endif()
if(TENON_WERROR)
  add_compile_options(-Werror)
endif()

# A build that has nothing to do takes a few milliseconds, and each shared library costs a part of one.
add_link_options(-static-libstdc++ -static-libgcc LINKER:--as-needed)
set(OPENSSL_USE_STATIC_LIBS ON)
find_library(XXHASH_LIBRARY NAMES libxxhash.a xxhash REQUIRED)
find_library(PUGIXML_LIBRARY NAMES libpugixml.a pugixml REQUIRED)

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS filesystem)
target_compile_definitions(Boost::filesystem INTERFACE BOOST_FILESYSTEM_VERSION=4)
find_package(Threads REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(LibArchive REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(FMT_INCLUDE_DIR fmt/core.h REQUIRED)
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)

include(cmake/layers.cmake)
foreach(folder base net cache sandbox remote engine actions starlark project rules audit cli)
  add_subdirectory(${folder})
endforeach()
add_subdirectory(audit/formats)

include(cmake/install.cmake)
if(TENON_SANITIZE)
  include(cmake/sanitize.cmake)
endif()

if(TENON_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(scripts/tidy)
endif()

if(TENON_PCH AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  include(cmake/precompile.cmake)
endif()
