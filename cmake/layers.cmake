# tenon_layer(FOLDER SOURCES ... [USES ...] [PRIVATE ...])
# One library per folder. Its headers are reached through a link in the build folder, and only from the
# layers that use it, so an include of a higher layer does not compile.
function(tenon_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;PRIVATE")
  set(include_root "${PROJECT_BINARY_DIR}/include/${folder}")
  file(MAKE_DIRECTORY "${include_root}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${include_root}/${folder}" SYMBOLIC)
  add_library(tenon_${folder} STATIC ${arg_SOURCES})
  target_include_directories(tenon_${folder} PUBLIC "${include_root}")
  list(TRANSFORM arg_USES PREPEND tenon_)
  target_link_libraries(tenon_${folder} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
endfunction()

# tenon_helper(NAME SOURCES ... LINKS ...)
# A program under libexec/tenon, which is built along with `tenon`.
function(tenon_helper name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LINKS})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/tenon")
  set_property(GLOBAL APPEND PROPERTY TENON_HELPERS ${name})
endfunction()
