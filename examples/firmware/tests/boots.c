#include "crc.h"

static volatile int copied = 7;
static volatile int cleared;

int main(void) { return copied == 7 && cleared == 0 && crc_of("123456789") == 0xcbf43926 ? 0 : 1; }
