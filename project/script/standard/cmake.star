"""Builds a library with its own CMake files."""

load("@tenon//foreign.star", "default_archives", "use_installed")

_DEFAULTS = {
    # A type with no flags of its own, and no ending for the library's name. Many projects take "" for "Release".
    "CMAKE_BUILD_TYPE": "None",
    # The project's own options keep their defaults.
    "TENON_DEPENDENCY": False,
}

def _definition(name, value):
    if type(value) == "bool":
        value = "ON" if value else "OFF"
    elif type(value) == "list":
        value = ";".join(value)
    return "%s=%s" % (name, value)

def cmake_library(
        ctx,
        name,
        source,
        options = {},
        archives = None,
        include = ["include"],
        cxx = False,
        inputs = [],
        env = {},
        system = []):
    """Builds the CMake project in the folder `source` and adds it to the package. Returns "@gen/<name>".

    `options` are CMake's variables. `archives` and `include` are paths within the installation; the
    archive is by default lib/lib<name>.a. `cxx` says that the library needs the C++ library. `system`
    names the packages that it may find on this machine.
    """
    archives = default_archives(name, archives)
    output = ctx.cmake(
        name,
        source,
        options = [_definition(key, value) for key, value in (_DEFAULTS | options).items()],
        system = system,
        expect = archives + include,
        inputs = inputs,
        env = env,
    )
    return use_installed(ctx, output, archives, include, cxx)
