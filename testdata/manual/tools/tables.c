// Usage: tables INPUT HEADER. Writes a header with the number of lines in the input.
#include <stdio.h>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  FILE* input = fopen(argv[1], "r");
  FILE* header = fopen(argv[2], "w");
  if (!input || !header) return 1;
  int lines = 0;
  for (int byte; (byte = getc(input)) != EOF;) lines += byte == '\n';
  fprintf(header, "#define UNIT_COUNT %d\n", lines);
  return fclose(header) != 0;
}
