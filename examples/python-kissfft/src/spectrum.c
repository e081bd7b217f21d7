#include "spectrum.h"

void spectrum_free(kiss_fft_cfg plan) {
  kiss_fft_free(plan);
  kiss_fft_cleanup();
}
