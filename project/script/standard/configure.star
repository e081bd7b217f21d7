"""Builds a library with its own configure script and makefiles, in one run.

The library is configured for a prefix that exists nowhere and installed through DESTDIR, so no installed
file names the folder that it was built in. The shell code is constant: all that varies reaches it in
variables and arguments.
"""

load("@tenon//foreign.star", "default_archives", "use_installed")

_PREFIX = "/nonexistent"

_STEPS = r"""set -eu
# Tenon adds the last argument, which says how many jobs it has set aside.
for jobs; do :; done
left=$#
for word; do
  shift
  left=$((left - 1))
  test $left = 0 || set -- "$@" "$word"
done
steps() {
mkdir "$TMPDIR/build" "$TMPDIR/stage"
cd "$TMPDIR/build"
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
"$make" "$jobs"
"$make" install DESTDIR="$TMPDIR/stage"
"""

# A copy makes the result depend on every file of the sources, so only a build that needs one gets one.
_RUN = r"""}
set +e
(set -e; steps "$@") >"$TMPDIR/log" 2>&1
status=$?
set -e
if test $status != 0 && grep -qE 'Read-only file system|Permission denied|cross-device link' "$TMPDIR/log"; then
  rm -rf "$TMPDIR/build" "$TMPDIR/stage"
  copy=$TMPDIR/src
  mkdir "$copy"
  for entry in "$TENON_TOP"/* "$TENON_TOP"/.[!.]*; do
    if test -e "$entry" && ! test -d "$entry/tmp" -a "$entry/tmp" -ef "$TMPDIR"; then
      cp -RH --preserve=mode,timestamps "$entry" "$copy"
    fi
  done
  chmod -R u+w "$copy"
  if test /tmp -ef "$TMPDIR"; then copy=/tmp/src; fi
  export TENON_SOURCE_MAP="$copy=${TENON_TOP#"${CC%/out/in/*}"/}"
  TENON_SOURCE=$copy${TENON_SOURCE#"$TENON_TOP"}
  steps "$@"
else
  cat "$TMPDIR/log"
  test $status = 0 || exit $status
fi
"""

_AFTER = r"""
mkdir -p "$TENON_OUTPUT" "$TMPDIR/stage$TENON_PREFIX"
cd "$TMPDIR/stage$TENON_PREFIX"
# libtool's notes name the folders of the build.
find . -name '*.la' -exec rm {} +
printf '%s' "$TENON_EXPECTED" | while IFS= read -r path; do
  if ! test -e "$path"; then
    printf "the library did not install '%s'; set 'archives' and 'include' from what it did:\n" "$path"
    find . -maxdepth 2 ! -name . | cut -c 3- | sort
    exit 1
  fi >&2
done
# Under gcc's coverage, the report needs the notes of the objects that were installed.
for notes in "$TMPDIR"/notes/*.gcno; do
  if test -f "$notes" && grep -rqF "$(basename "$notes" .gcno).gcda" .; then
    mkdir -p gcov-notes
    cp "$notes" gcov-notes
  fi
done
cp -RP . "$TENON_OUTPUT"
"""

def _top_of(source):
    """The folder that holds the whole of a library: its tree, or its first folder in the package."""
    names = [name for name in source.split("/") if name not in ("", ".")]
    if source.startswith("/") or ".." in names:
        return source
    return "/".join(names[:2 if names[:1] == ["@gen"] else 1]) or "."

_AUTOCONF_ARGUMENTS = [
    "--libdir=" + _PREFIX + "/lib",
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
    arguments = [ctx.host_tool("make"), "--prefix=" + _PREFIX]
    if autoconf:
        arguments += _AUTOCONF_ARGUMENTS
        if not ctx.target.is_host:
            arguments += ["--build=" + _BUILD_MACHINE, "--host=" + ctx.target.gnu_triple]
    arguments += args
    archives = default_archives(name, archives)

    variables = dict(ctx.c_env(cxx = cxx))
    if not ctx.target.is_host:
        # This machine's .pc files describe libraries for another target.
        variables["PKG_CONFIG_LIBDIR"] = _PREFIX + "/lib/pkgconfig"
    variables.update(env)
    variables.update(
        TENON_SOURCE = ctx.absolute(source),
        TENON_TOP = ctx.absolute(_top_of(source)),
        TENON_OUTPUT = ctx.absolute("@gen") + "/" + name,
        TENON_PREFIX = _PREFIX,
        TENON_EXPECTED = "".join([path + "\n" for path in archives + include]),
    )

    driver = ctx.write("tenon/configure.sh", _STEPS + _RUN + _AFTER)
    ctx.run(
        [ctx.host_tool("sh"), driver] + arguments,
        inputs = [source] + inputs,
        output_dirs = [name],
        env = variables,
        label = name + " (configure)",
        dependencies = True,
        parallel = True,
    )
    return use_installed(ctx, "@gen/" + name, archives, include, cxx)
