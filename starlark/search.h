// Searches in text and in sequences, which cost steps for as far as they look.
#pragma once

#include "starlark/heap.h"

namespace starlark {

std::optional<size_t> find_first(Heap& heap, std::string_view text, std::string_view part);
std::optional<size_t> find_last(Heap& heap, std::string_view text, std::string_view part);
std::optional<size_t> find_item(Heap& heap, std::span<const Value> items, const Value& item);

}  // namespace starlark
