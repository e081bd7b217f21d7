#include "lib.h"

const char* lib_file(void) {
  const char* dependency_file = __FILE__;
  return dependency_file;
}
