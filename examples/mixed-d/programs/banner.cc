#include <cstdio>

namespace banner {

void show(const char* title, double value) { std::printf("== %s: %.2f ==\n", title, value); }

}  // namespace banner
