"""Asks the target's compiler what it has, and writes the answers into a header.

Each check is one run that writes one line of that header. None runs a program of the target, so all
work in a cross build.
"""

load("@tenon//names.star", "identifier", "macro_name")

# Arguments: the macro, `fact` or `size`, the trial's source, and the compiler's further arguments.
_CHECK = r"""set -eu
macro=$1 kind=$2 source=$3
shift 3
compile() {
  # CFLAGS is quoted for a shell, as make and CMake need it.
  eval "set -- $CFLAGS" '"$@"'
  "$CC" "$@" -w -fno-builtin -fno-lto -o "$TMPDIR/trial"
}

status=0
compile "$source" "$@" >&2 || status=$?
if test "$status" -gt 1; then
  exit "$status"
elif test "$status" -eq 1; then
  # A compiler that refuses every program must not pass for a missing feature.
  echo 'int main(void) { return 0; }' >"$TMPDIR/empty.c"
  for word; do
    shift
    case $word in -l*) ;; *) set -- "$@" "$word" ;; esac
  done
  compile "$TMPDIR/empty.c" "$@" >&2
  echo "/* #undef $macro */"
elif test "$kind" = size; then
  size=$(grep -a -o 'tenon-size:[0-9]\{10\}' "$TMPDIR/trial" | sed -n '1s/.*:0*\(.\)/\1/p')
  echo "#define $macro ${size:?the object does not hold the size}"
else
  echo "#define $macro 1"
fi
"""

_LINKED_FUNCTION = """#include <limits.h>
/* glibc marks the functions that link but always fail. */
#if defined __stub_{name} || defined __stub___{name}
#error only a stub
#endif
{declaration}
int main(void) {{
  void (*volatile address)(void) = (void (*)(void)){name};
  return !address;
}}
"""

# A function or a variable must also link.
_SYMBOL = """int main(void) {{
#ifndef {name}
  volatile __auto_type value = {name};
#endif
  return 0;
}}
"""

_SIZE = """#include <stddef.h>
#include <stdint.h>
#define DIGIT(place) (char)('0' + sizeof({type}) / place % 10)
const char size[] = {{'t', 'e', 'n', 'o', 'n', '-', 's', 'i', 'z', 'e', ':', {digits}}};
"""

def _includes(headers):
    return "".join(["#include <%s>\n" % header for header in headers])

def _check(ctx, folder, macro, kind, source, arguments):
    stem = folder + "/" + identifier(macro)
    driver = ctx.write("tenon/check.sh", _CHECK)
    return ctx.run(
        [ctx.host_tool("sh"), driver, macro, kind, ctx.write(stem + ".c", source)] + arguments,
        stdout = stem + ".txt",
        env = ctx.c_env(),
        label = "check " + macro,
    )[0]

def check_header(ctx, header, headers = [], flags = [], define = None, folder = "checks"):
    """HAVE_<HEADER> is 1 if `header` compiles after `headers`."""
    source = _includes(headers + [header]) + "int trial;\n"
    return _check(ctx, folder, define or "HAVE_" + macro_name(header), "fact", source, ["-c"] + flags)

def check_function(ctx, function, headers = [], libs = [], flags = [], define = None, folder = "checks"):
    """HAVE_<FUNCTION> is 1 if `function` links with `libs`, and if `headers`, when given, declare it."""
    declaration = "" if headers else "char %s(void);" % function
    source = _includes(headers) + _LINKED_FUNCTION.format(name = identifier(function), declaration = declaration)
    arguments = flags + ["-l" + lib for lib in libs]
    return _check(ctx, folder, define or "HAVE_" + macro_name(function), "fact", source, arguments)

def check_symbol(ctx, symbol, headers, libs = [], flags = [], define = None, folder = "checks"):
    """HAVE_<SYMBOL> is 1 if `headers` give `symbol` as a macro, a function, a variable or an enumerator."""
    source = _includes(headers) + _SYMBOL.format(name = identifier(symbol))
    arguments = flags + ["-l" + lib for lib in libs]
    return _check(ctx, folder, define or "HAVE_" + macro_name(symbol), "fact", source, arguments)

def check_type_size(ctx, type, headers = [], flags = [], define = None, folder = "checks"):
    """SIZEOF_<TYPE> is the size of `type` in bytes, if there is such a type."""
    digits = ", ".join(["DIGIT(1%s)" % ("0" * zeros) for zeros in range(9, -1, -1)])
    source = _includes(headers) + _SIZE.format(type = type, digits = digits)
    return _check(ctx, folder, define or "SIZEOF_" + macro_name(type), "size", source, ["-c"] + flags)

def _c_byte(byte):
    character = str(bytes([byte]))
    if byte < 32 or byte > 126 or character in "\"?\\":
        return "\\%d%d%d" % (byte >> 6, byte >> 3 & 7, byte & 7)
    return character

def _definition(name, value):
    if value == False:
        return "/* #undef %s */\n" % name
    if value == True:
        value = 1
    elif type(value) == "string":
        value = '"%s"' % "".join([_c_byte(byte) for byte in bytes(value).elems()])
    elif type(value) != "int":
        fail("%s must be a string, an int or a bool, not %r" % (name, value))
    return "#define %s %s\n" % (name, value)

def config_header(ctx, name, checks, defines = {}):
    """Writes "@gen/<name>" from `defines` and the results of `checks`, and returns that path.

    In `defines` a string becomes a C string, True is 1 and False is undefined.
    """
    lines = [_definition(identifier(key), value) for key, value in defines.items()]
    start = ctx.write("checks/%s.start" % name, "#pragma once\n\n" + "".join(lines))
    return ctx.run([ctx.host_tool("cat"), start] + checks, stdout = name, label = name)[0]
