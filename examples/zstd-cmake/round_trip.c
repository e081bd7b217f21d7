// Compresses a buffer and gets it back.

#include <stdio.h>
#include <string.h>
#include <zstd.h>

enum { SIZE = 100000 };

static char original[SIZE], packed[SIZE], restored[SIZE];

int main(void) {
  for (int i = 0; i < SIZE; ++i) original[i] = (char)('a' + i % 23);

  const size_t packed_size = ZSTD_compress(packed, SIZE, original, SIZE, 3);
  if (ZSTD_isError(packed_size)) return 1;
  const size_t restored_size = ZSTD_decompress(restored, SIZE, packed, packed_size);
  if (restored_size != SIZE || memcmp(original, restored, SIZE) != 0) return 1;

  printf("zstd %s restored %zu bytes\n", ZSTD_versionString(), restored_size);
  return 0;
}
