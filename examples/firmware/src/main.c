#include "board.h"
#include "crc.h"

static char line[] = "crc ........\n";

int main(void) {
  uint32_t crc = crc_of("123456789");
  for (int digit = 11; digit >= 4; --digit, crc >>= 4) line[digit] = "0123456789abcdef"[crc & 15];
  board_print(line);
  return 0;
}
