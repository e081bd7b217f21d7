#include "units.h"

#include <string.h>

static const struct {
  const char* name;
  double metres;
} lengths[] = {
#include "lengths.inc"
};

double metres_in(const char* unit) {
  for (size_t i = 0; i < sizeof lengths / sizeof *lengths; ++i) {
    if (strcmp(unit, lengths[i].name) == 0) return lengths[i].metres;
  }
  return 0;
}
