tenon_helper(tenon-unpack SOURCES main.cc raw_zip.cc LINKS tenon_cache LibArchive::LibArchive)
# It includes its own headers as the layer would, without waiting for the layer's library.
target_include_directories(tenon-unpack PRIVATE "${PROJECT_BINARY_DIR}/include/actions")
