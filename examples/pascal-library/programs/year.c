#include <stdio.h>
#include <stdlib.h>

#include "roman.h"

int main(int argc, char** argv) {
  char numeral[16];
  if (!roman_write(argc > 1 ? atoi(argv[1]) : 1970, numeral, sizeof numeral)) {
    fputs("year: give a number from 1 to 3999\n", stderr);
    return 1;
  }
  puts(numeral);
  return 0;
}
