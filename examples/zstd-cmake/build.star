load("@tenon//cmake.star", "cmake_library")

def build(ctx):
    cmake_library(ctx, "zstd", "@zstd/build/cmake", options = {
        "ZSTD_BUILD_PROGRAMS": False,
        "ZSTD_BUILD_SHARED": False,
        "ZSTD_LEGACY_SUPPORT": False,
    })
