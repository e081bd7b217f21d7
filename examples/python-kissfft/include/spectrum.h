#pragma once

// What this includes is bound too.
#include <kiss_fft.h>

// KissFFT frees a plan through a macro, which no other language can call.
void spectrum_free(kiss_fft_cfg plan);
