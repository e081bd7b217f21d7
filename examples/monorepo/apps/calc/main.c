#include <stdio.h>

#include "log.h"
#include "parser.h"

int main(int argc, char** argv) {
  const double value = evaluate(argc > 1 ? argv[1] : "");
  if (log_error_count() > 0) return 1;
  printf("%g\n", value);
  return 0;
}
