#pragma once

typedef struct Tally {
  int count;
  int total;
} Tally;

void tally_add(Tally* tally, int value);
double tally_mean(const Tally* tally);
