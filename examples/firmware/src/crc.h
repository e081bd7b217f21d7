#pragma once

#include <stdint.h>

// The CRC-32 of zip and Ethernet.
uint32_t crc_of(const char* text);
