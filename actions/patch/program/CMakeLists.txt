tenon_helper(tenon-patch SOURCES diff.cc hunks.cc main.cc patched_tree.cc LINKS tenon_cache)
# It includes its own headers as the layer would, without waiting for the layer's library.
target_include_directories(tenon-patch PRIVATE "${PROJECT_BINARY_DIR}/include/actions")
