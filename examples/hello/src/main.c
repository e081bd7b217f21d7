#include <stdio.h>

#include "greeting.h"

int main(int argc, char** argv) {
  char greeting[80];
  if (!format_greeting(greeting, sizeof greeting, argc > 1 ? argv[1] : "world")) {
    fputs("hello: that name is too long\n", stderr);
    return 1;
  }
  puts(greeting);
  return 0;
}
