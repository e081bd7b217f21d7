"""What cmake.star and configure.star share: one run that builds a library and collects its installation.

The library is configured for a prefix that exists nowhere and installed through DESTDIR, so no installed
file names the folder that it was built in. The shell code is constant: all that varies reaches it in
variables and arguments.
"""

PREFIX = "/nonexistent"

_BEFORE = r"""set -eu
jobs=$(nproc)
steps() {
mkdir "$TMPDIR/build" "$TMPDIR/stage"
cd "$TMPDIR/build"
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

def foreign_library(ctx, system, steps, arguments, name, source, archives, include, cxx, inputs, env):
    """Runs the shell code `steps`, adds what it installed to the package, and returns "@gen/<name>".

    `steps` starts in an empty folder, with `arguments` in "$@", the library's folder in $TENON_SOURCE and
    the number of processors in $jobs. It installs with DESTDIR="$TMPDIR/stage".
    """
    if archives == None:
        archives = ["lib/lib%s.a" % name]
    output = "@gen/" + name

    variables = dict(ctx.c_env(cxx = cxx))
    if not ctx.target.is_host:
        # This machine's .pc files describe libraries for another target.
        variables["PKG_CONFIG_LIBDIR"] = PREFIX + "/lib/pkgconfig"
    variables.update(env)
    variables.update(
        TENON_SOURCE = ctx.absolute(source),
        TENON_TOP = ctx.absolute(_top_of(source)),
        TENON_OUTPUT = ctx.absolute("@gen") + "/" + name,
        TENON_PREFIX = PREFIX,
        TENON_EXPECTED = "".join([path + "\n" for path in archives + include]),
    )

    driver = ctx.write("tenon/%s.sh" % system, _BEFORE + steps + _RUN + _AFTER)
    ctx.run(
        [ctx.host_tool("sh"), driver] + arguments,
        inputs = [source] + inputs,
        output_dirs = [name],
        env = variables,
        label = "%s (%s)" % (name, system),
    )

    ctx.native(include = [output + "/" + folder for folder in include])
    for archive in archives:
        ctx.link_archive(output + "/" + archive)
    if cxx:
        ctx.link_lib("stdc++")
    return output
