# Only scripts/lint builds this, after it has installed the headers.
add_library(tenon_tidy_plugin MODULE EXCLUDE_FROM_ALL own_code.cc)
target_include_directories(tenon_tidy_plugin SYSTEM PRIVATE /usr/lib/llvm-19/include)
target_compile_options(tenon_tidy_plugin PRIVATE -O0 -fno-rtti -w)
# It shares clang-tidy's C++ library, and must not bring a static one.
set_target_properties(tenon_tidy_plugin PROPERTIES LINK_OPTIONS "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
