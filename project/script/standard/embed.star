"""Puts a file's bytes into the package's library."""

load("@tenon//names.star", "identifier")

# Compilers read a string many times faster than a list of numbers. Three octal digits always end an
# escape, and an escaped `?` starts no trigraph.
_TOOL = r'''#include <stdio.h>

int main(int argc, char** argv) {
  unsigned long long size = 0;
  int byte;
  if (argc != 2) return 2;
  printf("#include \"%s.h\"\n\n", argv[1]);
  printf("__attribute__((aligned(16))) const unsigned char %s[] =\n\"", argv[1]);
  while ((byte = getchar()) != EOF) {
    if (byte < ' ' || byte > '~' || byte == '"' || byte == '?' || byte == '\\') {
      putchar('\\');
      putchar('0' + (byte >> 6));
      putchar('0' + (byte >> 3 & 7));
      putchar('0' + (byte & 7));
    } else {
      putchar(byte);
    }
    if (++size % 1024 == 0) fputs("\"\n\"", stdout);
  }
  printf("\";\nconst size_t %s_size = %llu;\n", argv[1], size);
  return ferror(stdin) || fflush(stdout) != 0 || ferror(stdout);
}
'''

_HEADER = """#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {{
#endif

/* {name}_size bytes, and then a zero. */
extern const unsigned char {name}[];
extern const size_t {name}_size;

#ifdef __cplusplus
}}
#endif
"""

def embed_file(ctx, name, file):
    """Defines the array `name` and `<name>_size`. "<name>.h" declares them, for dependents too."""
    stem = "embed/" + identifier(name)
    tool = ctx.tool("tenon-embed", sources = [ctx.write("tenon/embed.c", _TOOL)])
    ctx.write(stem + ".h", _HEADER.format(name = name))
    sources = ctx.run([tool, name], stdin = file, stdout = stem + ".c", label = "embed " + file)
    ctx.c_library("embed-" + name, sources = sources, flags = ["-Wno-overlength-strings"])
    ctx.native(include = ["@gen/embed"])
