#include "lexer.h"

int main(void) {
  const char* text = " pi+";
  return next_token(&text).value > 3.14 && next_token(&text).symbol == '+' ? 0 : 1;
}
