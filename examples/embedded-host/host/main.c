#include <rpn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  if (argc != 2) {
    fputs("usage: host EXPRESSION\n", stderr);
    return 2;
  }
  double result;
  const char* mistake = rpn_evaluate(argv[1], &result);
  if (mistake) {
    fprintf(stderr, "host: %s\n", mistake);
    return 1;
  }
  printf("%g\n", result);
  return 0;
}
