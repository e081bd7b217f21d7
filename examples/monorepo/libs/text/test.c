#include "text.h"

int main(void) { return *text_skip_spaces(" \tx") == 'x' ? 0 : 1; }
