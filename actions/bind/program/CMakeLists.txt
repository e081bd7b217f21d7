# Only the headers: the library is the toolchain's, and is loaded at run time.
find_path(CLANG_C_INCLUDE_DIR clang-c/Index.h HINTS /usr/lib/llvm-19/include REQUIRED)

tenon_helper(tenon-bind
  SOURCES
    fit.cc
    layout.cc
    libclang.cc
    literals.cc
    macros.cc
    main.cc
    names.cc
    order.cc
    reader.cc
    write_d.cc
    write_lyric.cc
    write_pascal.cc
    write_python.cc
    write_tape.cc
    write_xtlang.cc
    writer.cc
  LINKS tenon_base ${CMAKE_DL_LIBS})
target_include_directories(tenon-bind PRIVATE "${PROJECT_BINARY_DIR}/include/actions")
target_include_directories(tenon-bind SYSTEM PRIVATE "${CLANG_C_INCLUDE_DIR}")
