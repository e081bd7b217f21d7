#include <cstdio>

#include "words.h"

int main(int argc, char** argv) {
  std::printf("%.2f\n", mean_word_length(argc > 1 ? argv[1] : "the tenon fits a mortise"));
}
