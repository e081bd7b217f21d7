#include "greeting.h"

#include <stdio.h>

bool format_greeting(char* buffer, size_t size, const char* name) {
  int length = snprintf(buffer, size, "Hello, %s!", name);
  return length >= 0 && (size_t)length < size;
}
