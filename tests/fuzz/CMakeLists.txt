# Always compiled, so that they are linted and cannot rot. docs/starlark.md says how to link and run one.
function(tenon_fuzzer name layer)
  add_library(tenon_${name}_fuzz_target OBJECT ${name}_fuzz.cc)
  target_link_libraries(tenon_${name}_fuzz_target PUBLIC ${layer})
  if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
    add_executable(tenon_${name}_fuzz)
    target_link_libraries(tenon_${name}_fuzz PRIVATE tenon_${name}_fuzz_target)
    target_link_options(tenon_${name}_fuzz PRIVATE -fsanitize=fuzzer)
  endif()
endfunction()

tenon_fuzzer(link_map tenon_actions)
tenon_fuzzer(starlark tenon_starlark)
