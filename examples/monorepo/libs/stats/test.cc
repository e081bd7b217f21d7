#include "stats.h"

int main() {
  const double values[] = {1, 2, 6};
  return mean(values) == 3 ? 0 : 1;
}
