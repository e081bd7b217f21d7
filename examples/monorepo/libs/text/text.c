#include "text.h"

#include <string.h>

const char* text_skip_spaces(const char* text) { return text + strspn(text, " \t"); }
