#include <stdio.h>

#include "value.h"

int main(void) {
  printf("%d\n", VALUE);
  return 0;
}
