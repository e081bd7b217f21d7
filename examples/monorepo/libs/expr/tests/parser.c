#include "parser.h"

int main(void) { return evaluate("2 * (20 + 1)") == 42 ? 0 : 1; }
