# Instruments every target so far, which is all but the tests. Their objects stay those of a plain build.
function(sanitize_folder folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  # Optimised so, gcc sees uses of uninitialised values that are not there.
  set_property(TARGET ${targets} APPEND PROPERTY COMPILE_OPTIONS
    -O1 -g1 -fsanitize=${TENON_SANITIZE} -fno-sanitize-recover=all -Wno-error)
  get_directory_property(below DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(each IN LISTS below)
    sanitize_folder("${each}")
  endforeach()
endfunction()
sanitize_folder("${PROJECT_SOURCE_DIR}")

# It runs code on a stack that no sanitizer knows of, and never returns from it.
set_property(SOURCE "${PROJECT_SOURCE_DIR}/sandbox/keeper/launch.cc" TARGET_DIRECTORY tenon-keeper
  PROPERTY COMPILE_OPTIONS -fno-sanitize=address,thread)

# A step's sandbox shows a helper no library that a plain build would not need.
target_link_options(tenon_base INTERFACE
  -fsanitize=${TENON_SANITIZE} -static-libasan -static-libubsan -static-libtsan LINKER:--wrap=__cxa_throw)
target_sources(tenon_base INTERFACE "${PROJECT_SOURCE_DIR}/tests/support/sanitizer_options.cc")
target_compile_definitions(tenon PRIVATE TENON_FINDS_LEAKS)
# No sanitizer works in a static program.
set_property(TARGET tenon-observe PROPERTY LINK_OPTIONS -static-libstdc++ -static-libgcc)
