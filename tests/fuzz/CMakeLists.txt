# Always compiled, so that it is linted and cannot rot. docs/starlark.md says how to link and run it.
add_library(tenon_starlark_fuzz_target OBJECT starlark_fuzz.cc)
target_link_libraries(tenon_starlark_fuzz_target PUBLIC tenon_starlark)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(tenon_starlark_fuzz)
  target_link_libraries(tenon_starlark_fuzz PRIVATE tenon_starlark_fuzz_target)
  target_link_options(tenon_starlark_fuzz PRIVATE -fsanitize=fuzzer)
endif()
