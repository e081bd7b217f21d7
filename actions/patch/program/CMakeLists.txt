tenon_helper(tenon-patch
  SOURCES diff.cc edited_file.cc header_names.cc hunks.cc main.cc patched_tree.cc paths.cc
  LINKS tenon_cache)
# It includes its own headers as the layer would, without waiting for the layer's library.
target_include_directories(tenon-patch PRIVATE "${PROJECT_BINARY_DIR}/include/actions")
