#include "adler.h"

uint32_t adler_checksum(const void* data, size_t size) {
  const uint32_t modulus = 65521;
  const unsigned char* bytes = data;
  uint32_t sum = 1;
  uint32_t sum_of_sums = 0;
  for (size_t i = 0; i < size; ++i) {
    sum = (sum + bytes[i]) % modulus;
    sum_of_sums = (sum_of_sums + sum) % modulus;
  }
  return sum_of_sums << 16 | sum;
}
