load("@tenon//configure.star", "configure_library")

def build(ctx):
    configure_library(ctx, "ffi", "@ffi", args = [
        "--disable-docs",  # they need makeinfo
        "--disable-multi-os-directory",  # keeps the archive in lib/
        "CPPFLAGS=-Wno-implicit-function-declaration",  # tramp.c has one, which clang refuses
    ])
