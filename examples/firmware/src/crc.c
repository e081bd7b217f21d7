#include "crc.h"

#include <string.h>

uint32_t crc_of(const char* text) {
  uint32_t crc = UINT32_MAX;
  for (size_t left = strlen(text); left > 0; --left) {
    crc ^= (unsigned char)*text++;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0xedb88320 : 0);
  }
  return ~crc;
}
