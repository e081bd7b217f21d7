// Turns lines of a name and a number into the rows of a C table.
#include <stdio.h>
#include <string.h>

#include "text.h"

int main(void) {
  char line[256];
  while (fgets(line, sizeof line, stdin) != NULL) {
    line[strcspn(line, "\r\n")] = 0;
    const int length = (int)strcspn(line, " \t");
    printf("{\"%.*s\", %s},\n", length, line, text_skip_spaces(line + length));
  }
  return 0;
}
