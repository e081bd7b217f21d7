#include "units.h"

int main(void) { return metres_in("km") == 1000 && metres_in("furlong") == 0 ? 0 : 1; }
