#pragma once

// The value of an expression such as "2 * (pi + 1)". A fault is logged.
double evaluate(const char* text);
