#pragma once

// `symbol` is 'n' for a number or a constant, 0 at the end, and otherwise the character itself.
struct token {
  char symbol;
  double value;
};

// Reads one token, and moves `text` past it.
struct token next_token(const char** text);
