#include <stdio.h>
#include <stdlib.h>

#include "log.h"
#include "units.h"

int main(int argc, char** argv) {
  if (argc != 4 || metres_in(argv[2]) == 0 || metres_in(argv[3]) == 0) {
    log_error("write, for example: convert 3 mi km");
    return 1;
  }
  printf("%g\n", strtod(argv[1], NULL) * metres_in(argv[2]) / metres_in(argv[3]));
  return 0;
}
