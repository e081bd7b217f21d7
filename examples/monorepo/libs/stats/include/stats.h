#pragma once

#include <span>

// Of at least one value.
double mean(std::span<const double> values);
