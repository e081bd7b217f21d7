#include "parser.h"

#include <math.h>

#include "lexer.h"
#include "log.h"

static int take(const char** text, char symbol) {
  const char* rest = *text;
  if (next_token(&rest).symbol != symbol) return 0;
  *text = rest;
  return 1;
}

static double sum(const char** text);

static double factor(const char** text) {
  const struct token token = next_token(text);
  double value = token.value;
  if (token.symbol == '(') {
    value = sum(text);
    if (!take(text, ')')) log_error("a bracket is not closed");
  } else if (token.symbol != 'n') {
    log_error("a number is missing");
  }
#ifdef EXPR_POWER
  if (take(text, '^')) value = pow(value, factor(text));
#endif
  return value;
}

static double product(const char** text) {
  double value = factor(text);
  while (take(text, '*')) value *= factor(text);
  return value;
}

static double sum(const char** text) {
  double value = product(text);
  while (take(text, '+')) value += product(text);
  return value;
}

double evaluate(const char* text) {
  const double value = sum(&text);
  if (!take(&text, 0)) log_error("an operator is unknown");
  return value;
}
