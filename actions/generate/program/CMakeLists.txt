tenon_helper(tenon-generate SOURCES fill.cc guess.cc main.cc syntax.cc template.cc LINKS tenon_base)
# It includes its own headers as the layer would, without waiting for the layer's library.
target_include_directories(tenon-generate PRIVATE "${PROJECT_BINARY_DIR}/include/actions")
