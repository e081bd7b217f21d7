#include "units.h"

int unit_count(void) { return UNIT_COUNT; }
