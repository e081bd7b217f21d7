// Usage: checksum [TEXT]

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "adler.h"

int main(int argc, char** argv) {
  const char* text = argc > 1 ? argv[1] : "tenon";
  printf("%08" PRIx32 "\n", adler_checksum(text, strlen(text)));
  return 0;
}
