#pragma once

#include <stddef.h>
#include <stdint.h>

// The Adler-32 checksum of `size` bytes.
uint32_t adler_checksum(const void* data, size_t size);
