// Text and numbers as source code. Whatever a header or a path holds, it cannot end the string or the
// comment that it is put in, and a number reads back as the same value.
#pragma once

#include <string>
#include <string_view>

#include "actions/bind/program/model.h"

namespace actions {

// Valid UTF-8 with no control characters but tabs and line ends.
bool is_plain_text(std::string_view text);

// In double quotes, with `\xNN` for each byte that is not printable ASCII.
std::string quoted_bytes(std::string_view bytes);
// In double quotes, with no escapes but `\\ \" \n \r \t`. The text must be plain.
std::string quoted_text(std::string_view text);
// For a comment that ends with its line.
std::string one_line(std::string_view text);

// The fewest digits that give the value at a width of `size` bytes, always with a point or an exponent.
std::string float_literal(double value, uint64_t size, bool may_have_exponent);
// The spelling that most languages share: decimal numbers without exponent or suffix, and `quoted_text`.
std::string plain_literal(const Value& value, const Type& type);

}  // namespace actions
