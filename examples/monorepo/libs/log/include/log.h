#pragma once

void log_error(const char* message);
// How many errors this process has logged.
int log_error_count(void);
