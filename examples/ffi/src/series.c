#include "series.h"

double series_mean(Series series) {
  double sum = 0;
  for (size_t i = 0; i < series.count; ++i) {
    sum += series.values[i];
  }
  return sum / (double)series.count;
}
