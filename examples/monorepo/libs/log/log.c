#include "log.h"

#include <stdio.h>

static int count;

void log_error(const char* message) {
  ++count;
  fprintf(stderr, "error: %s\n", message);
}

int log_error_count(void) { return count; }
