#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Evaluates numbers and + - * / in reverse Polish notation, such as "3 4 + 6 *".
// Returns null and sets `result`, or returns what is wrong, as a string that lasts for ever.
const char* rpn_evaluate(const char* expression, double* result);

#ifdef __cplusplus
}
#endif
