"""Builds a library with its own configure script and makefiles."""

load("@tenon//foreign.star", "PREFIX", "foreign_library")

_STEPS = r"""
make=$1
shift
export MAKE="$make"
"$TENON_SOURCE/configure" "$@" || {
  if test -f config.log; then
    echo 'the last checks in config.log:'
    sed '/^## Cache variables/,$d' config.log | tail -n 40
  fi
  exit 1
}
"$make" -j "$jobs"
"$make" install DESTDIR="$TMPDIR/stage"
"""

_AUTOCONF_ARGUMENTS = [
    "--libdir=" + PREFIX + "/lib",
    "--enable-static",
    "--disable-shared",
    "--disable-dependency-tracking",
    "--disable-maintainer-mode",
]

# Given only --host, configure decides whether it cross-builds by trying to run a program, and so by
# which emulators the machine has.
_BUILD_MACHINE = "x86_64-pc-linux-gnu"

def configure_library(
        ctx,
        name,
        source,
        args = [],
        archives = None,
        include = ["include"],
        cxx = False,
        inputs = [],
        env = {},
        autoconf = True):
    """Runs `source`/configure, make and make install, and adds the result to the package.

    `args` come last on configure's command line. A script that Autoconf did not write may refuse its
    options: with `autoconf = False` it gets only --prefix. The rest is as for `cmake_library`.
    """
    arguments = [ctx.host_tool("make"), "--prefix=" + PREFIX]
    if autoconf:
        arguments += _AUTOCONF_ARGUMENTS
        if not ctx.target.is_host:
            arguments += ["--build=" + _BUILD_MACHINE, "--host=" + ctx.target.gnu_triple]
    arguments += args
    return foreign_library(ctx, "configure", _STEPS, arguments, name, source, archives, include, cxx, inputs, env)
