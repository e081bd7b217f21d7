#include "series.h"

double measure(Series series) {
  const double mean = series_mean(series);
  double sum = 0;
  for (size_t i = 0; i < series.count; ++i) {
    const double distance = series.values[i] - mean;
    sum += distance * distance;
  }
  return sum / (double)series.count;
}
