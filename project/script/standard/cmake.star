"""Builds a library with its own CMake files."""

load("@tenon//foreign.star", "PREFIX", "foreign_library")

_STEPS = r"""
cmake=$1 make=$2
shift 2
if test /tmp -ef "$TMPDIR"; then
  # CMake then calls its folder /tmp/build, which the compilers would not map out of their outputs.
  same=-ffile-prefix-map=/tmp/build=out/tmp/build
  CFLAGS="$CFLAGS $same" CXXFLAGS="$CXXFLAGS $same"
fi
if test "$TENON_TOOLCHAIN" = zig; then
  # The bundled compiler has its own C library, so what this machine has installed is not for it.
  set -- '-DCMAKE_IGNORE_PREFIX_PATH=/;/usr;/usr/local;/opt' "$@"
fi
export ASMFLAGS="${ASMFLAGS-$CFLAGS}"
"$cmake" -S "$TENON_SOURCE" -B . -G 'Unix Makefiles' -DCMAKE_MAKE_PROGRAM="$make" \
  -DCMAKE_AR="$AR" -DCMAKE_RANLIB="$RANLIB" -DCMAKE_NM="$NM" --no-warn-unused-cli "$@"
"$cmake" --build . --parallel "$jobs"
DESTDIR="$TMPDIR/stage" "$cmake" --install .
"""

_DEFAULTS = {
    "BUILD_SHARED_LIBS": False,
    "BUILD_TESTING": False,
    # A type with no flags of its own, so that the profile's hold. Many projects take "" for "Release".
    "CMAKE_BUILD_TYPE": "None",
    "CMAKE_INSTALL_LIBDIR": "lib",
    "CMAKE_INSTALL_PREFIX": PREFIX,
}

_SYSTEMS = {"linux": "Linux", "macos": "Darwin", "wasi": "Generic", "windows": "Windows"}

def _cross_options(ctx, source):
    options = {
        "CMAKE_SYSTEM_NAME": _SYSTEMS[ctx.target.os],
        "CMAKE_SYSTEM_PROCESSOR": ctx.target.arch,
        "CMAKE_FIND_ROOT_PATH": ctx.absolute("@gen") + ";" + ctx.absolute(source),
        "CMAKE_FIND_ROOT_PATH_MODE_INCLUDE": "ONLY",
        "CMAKE_FIND_ROOT_PATH_MODE_LIBRARY": "ONLY",
        "CMAKE_FIND_ROOT_PATH_MODE_PACKAGE": "ONLY",
        "CMAKE_FIND_ROOT_PATH_MODE_PROGRAM": "NEVER",
    }
    if ctx.target.os == "macos":
        # CMake insists on one, though static libraries have no use for it.
        options["CMAKE_INSTALL_NAME_TOOL"] = "/bin/false"
    return options

def _definition(name, value):
    if type(value) == "bool":
        value = "ON" if value else "OFF"
    elif type(value) == "list":
        value = ";".join(value)
    return "-D%s=%s" % (name, value)

def cmake_library(
        ctx,
        name,
        source,
        options = {},
        archives = None,
        include = ["include"],
        cxx = False,
        inputs = [],
        env = {}):
    """Builds the CMake project in the folder `source` and adds it to the package. Returns "@gen/<name>".

    `options` are CMake's variables. `archives` and `include` are paths within the installation; the
    archive is by default lib/lib<name>.a. `cxx` says that the library needs the C++ library.
    """
    cross = {} if ctx.target.is_host else _cross_options(ctx, source)
    definitions = [_definition(key, value) for key, value in (_DEFAULTS | cross | options).items()]
    arguments = [ctx.host_tool("cmake"), ctx.host_tool("make")] + definitions
    return foreign_library(ctx, "cmake", _STEPS, arguments, name, source, archives, include, cxx, inputs, env)
