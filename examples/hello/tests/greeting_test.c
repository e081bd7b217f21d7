#include "greeting.h"

#include <stdio.h>
#include <string.h>

// A test is a program: it passes by exiting with 0.
int main(void) {
  char buffer[16];
  if (!format_greeting(buffer, sizeof buffer, "Ada") || strcmp(buffer, "Hello, Ada!") != 0) {
    fprintf(stderr, "wrong greeting: %s\n", buffer);
    return 1;
  }
  if (format_greeting(buffer, sizeof buffer, "Ada Lovelace")) {
    fputs("a greeting that was cut short passed for whole\n", stderr);
    return 1;
  }
  return 0;
}
