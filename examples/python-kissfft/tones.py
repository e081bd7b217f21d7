"""Finds the two tones in a signal. The module comes from out/<profile>/<triple>/bindings/."""

import math

import spectrum  # type: ignore[import]

SIZE = 64

signal = (spectrum.kiss_fft_cpx * SIZE)()
for index, sample in enumerate(signal):
    angle = 2 * math.pi * index / SIZE
    sample.r = math.sin(5 * angle) + 0.5 * math.sin(12 * angle)

bins = (spectrum.kiss_fft_cpx * SIZE)()
plan = spectrum.kiss_fft_alloc(SIZE, 0, None, None)
spectrum.kiss_fft(plan, signal, bins)
spectrum.spectrum_free(plan)

for cycles, value in enumerate(bins[: SIZE // 2]):
    amplitude = round(2 * math.hypot(value.r, value.i) / SIZE, 2)
    if amplitude:
        print(f"{cycles} cycles, amplitude {amplitude:.2f}")
