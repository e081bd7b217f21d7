#pragma once

#include <stddef.h>

typedef struct {
  const double* values;
  size_t count;  // at least 1
} Series;

double series_mean(Series series);

// Each plugin exports one of these, under the name `measure`.
typedef double Measure(Series series);
