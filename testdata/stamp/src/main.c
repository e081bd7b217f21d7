#include <stdio.h>

#include "config.h"
#include "lib.h"

const char* tree_file(void);

int main(void) {
  const char* own_file = __FILE__;
  printf("%s %s %s %s\n", GREETING, own_file, lib_file(), tree_file());
  printf("%s %s %s\n", __DATE__, __TIME__, __TIMESTAMP__);
  return 0;
}
