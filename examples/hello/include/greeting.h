#pragma once

#include <stdbool.h>
#include <stddef.h>

// Writes a greeting for `name` into `buffer`. Returns false if it had to be cut short.
bool format_greeting(char* buffer, size_t size, const char* name);
