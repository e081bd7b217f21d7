#pragma once

// The metres in a unit such as "ft", or 0 if it is unknown.
double metres_in(const char* unit);
