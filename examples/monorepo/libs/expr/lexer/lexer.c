#include "lexer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "text.h"

static const struct {
  const char* name;
  double value;
} constants[] = {
#include "constants.inc"
};

struct token next_token(const char** text) {
  const char* start = text_skip_spaces(*text);
  if (isdigit((unsigned char)*start)) {
    char* end;
    const double value = strtod(start, &end);
    *text = end;
    return (struct token){'n', value};
  }
  for (size_t i = 0; i < sizeof constants / sizeof *constants; ++i) {
    const size_t length = strlen(constants[i].name);
    if (strncmp(start, constants[i].name, length) != 0) continue;
    *text = start + length;
    return (struct token){'n', constants[i].value};
  }
  *text = *start == 0 ? start : start + 1;
  return (struct token){*start, 0};
}
