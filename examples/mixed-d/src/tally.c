#include "tally.h"

void tally_add(Tally* tally, int value) {
  tally->count += 1;
  tally->total += value;
}

double tally_mean(const Tally* tally) { return tally->count == 0 ? 0 : (double)tally->total / tally->count; }
