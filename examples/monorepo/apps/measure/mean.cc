#include <cstdio>
#include <cstdlib>
#include <vector>

#include "stats.h"

int main(int argc, char** argv) {
  std::vector<double> values;
  for (int i = 1; i < argc; ++i) values.push_back(std::strtod(argv[i], nullptr));
  if (values.empty()) return 1;
  std::printf("%g\n", mean(values));
}
