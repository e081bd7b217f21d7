#include "starlark/number.h"

#include <charconv>
#include <cmath>

#include "starlark/big_int.h"

namespace starlark {
namespace {

// Nullopt if the result needs a big integer.
std::optional<int64_t> small_arithmetic(Operator op, int64_t a, int64_t b) {
  int64_t result = 0;
  switch (op) {
    case Operator::Add:
      return __builtin_add_overflow(a, b, &result) ? std::nullopt : std::optional(result);
    case Operator::Subtract:
      return __builtin_sub_overflow(a, b, &result) ? std::nullopt : std::optional(result);
    case Operator::Multiply:
      return __builtin_mul_overflow(a, b, &result) ? std::nullopt : std::optional(result);
    case Operator::FloorDivide:
    case Operator::Remainder: {
      if (a == INT64_MIN && b == -1) return std::nullopt;
      const bool adjust = a % b != 0 && (a < 0) != (b < 0);
      if (op == Operator::FloorDivide) return a / b - (adjust ? 1 : 0);
      return a % b + (adjust ? b : 0);
    }
    case Operator::BitAnd:
      return a & b;
    case Operator::BitOr:
      return a | b;
    case Operator::BitXor:
      return a ^ b;
    case Operator::ShiftLeft:
      if (b >= 64 || (a << b) >> b != a) return std::nullopt;
      return a << b;
    default:
      return a >> std::min<int64_t>(b, 63);
  }
}

double float_arithmetic(Heap& heap, Operator op, double a, double b) {
  switch (op) {
    case Operator::Add:
      return a + b;
    case Operator::Subtract:
      return a - b;
    case Operator::Multiply:
      return a * b;
    case Operator::Divide:
      return a / b;
    case Operator::FloorDivide:
      return std::floor(a / b);
    default: {
      // fmod takes a round for each bit between the two exponents.
      heap.charge(std::fabs(a / b) < 0x1p32 ? 16 : 2000);
      const double remainder = std::fmod(a, b);
      if (remainder == 0) return std::copysign(0.0, b);
      return (remainder < 0) != (b < 0) ? remainder + b : remainder;
    }
  }
}

int compare_int_with_float(Heap& heap, const Value& integer, double number) {
  if (!std::isfinite(number)) return number < 0 ? 1 : -1;
  const int order = compare_numbers(heap, integer, truncate(heap, number));
  return order != 0 ? order : three_way(std::trunc(number), number);
}

int base_of_prefix(std::string_view text) {
  if (text.size() < 2 || text[0] != '0') return 0;
  switch (text[1] | 0x20) {
    case 'b':
      return 2;
    case 'o':
      return 8;
    case 'x':
      return 16;
    default:
      return 0;
  }
}

// Removes a sign, and says whether it was a minus.
bool pop_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

// Of a well-formed number beyond the range of floats: whether it is too small, as against too large.
bool is_tiny(std::string_view text) {
  const size_t mark = std::min(text.find_first_of("eE"), text.size());
  const auto point = static_cast<int64_t>(std::min(text.find('.'), mark));
  const auto first_digit = static_cast<int64_t>(text.find_first_not_of("0."));
  std::string_view digits = text.substr(std::min(mark + 1, text.size()));
  const bool negative = pop_sign(digits);
  int64_t exponent = 0;
  for (const char digit : digits) exponent = std::min(exponent * 10 + digit_value(digit), int64_t{1} << 50);
  return point - first_digit + (negative ? -exponent : exponent) < 0;
}

}  // namespace

std::optional<Value> arithmetic(Heap& heap, Operator op, const Value& a, const Value& b) {
  if (op >= Operator::Divide && op <= Operator::Remainder && !b.truth()) fail({"division by zero"});
  if (op == Operator::Divide || a.is(Kind::Float) || b.is(Kind::Float)) {
    if (op > Operator::Remainder) return std::nullopt;
    return Value::real(float_arithmetic(heap, op, to_float(heap, a), to_float(heap, b)));
  }
  if (op >= Operator::ShiftLeft && is_negative(b)) fail({"cannot shift by a negative count"});
  if (a.is(Kind::Int) && b.is(Kind::Int)) {
    if (const auto result = small_arithmetic(op, a.bits(), b.bits())) return Value::integer(*result);
  }
  return big_arithmetic(heap, op, a, b);
}

Value negate(Heap& heap, const Value& number) {
  if (number.is(Kind::Float)) return Value::real(-number.number());
  return *arithmetic(heap, Operator::Subtract, Value::integer(0), number);
}

int compare_numbers(Heap& heap, const Value& a, const Value& b) {
  if (a.is(Kind::Float) && b.is(Kind::Float)) {
    const bool a_is_nan = std::isnan(a.number());
    const bool b_is_nan = std::isnan(b.number());
    return a_is_nan || b_is_nan ? three_way(a_is_nan, b_is_nan) : three_way(a.number(), b.number());
  }
  if (b.is(Kind::Float)) return compare_int_with_float(heap, a, b.number());
  if (a.is(Kind::Float)) return -compare_int_with_float(heap, b, a.number());
  return a.is(Kind::Int) && b.is(Kind::Int) ? three_way(a.bits(), b.bits()) : big_compare(heap, a, b);
}

double to_float(Heap& heap, const Value& number) {
  if (number.is(Kind::Float)) return number.number();
  if (number.is(Kind::Int)) return static_cast<double>(number.bits());
  const double result = big_to_float(heap, number);
  if (std::isinf(result)) fail({"the int is too large for a float"});
  return result;
}

Value truncate(Heap& heap, double number) {
  if (!std::isfinite(number)) fail({"cannot make an int of ", std::isnan(number) ? "NaN" : "infinity"});
  heap.charge(2);
  if (std::fabs(number) < 0x1p63) return Value::integer(static_cast<int64_t>(number));
  return big_from_float(heap, number);
}

int64_t clamp_int(const Value& integer) {
  if (integer.is(Kind::Int)) return integer.bits();
  return is_negative(integer) ? INT64_MIN : INT64_MAX;
}

int digit_value(char digit) {
  if (digit >= '0' && digit <= '9') return digit - '0';
  const int letter = digit | 0x20;
  return letter >= 'a' && letter <= 'z' ? letter - 'a' + 10 : 36;
}

std::optional<Value> parse_int(Heap& heap, std::string_view text, int base) {
  heap.charge(text.size());
  const bool negative = pop_sign(text);
  if (const int named = base_of_prefix(text); named != 0 && (base == 0 || base == named)) {
    base = named;
    text.remove_prefix(2);
  } else if (base == 0) {
    // Other languages would read it as octal.
    if (text.starts_with('0') && text.find_first_not_of('0') != std::string_view::npos) return std::nullopt;
    base = 10;
  }
  if (text.empty()) return std::nullopt;
  int64_t small = 0;
  bool fits = true;
  for (const char digit : text) {
    if (digit_value(digit) >= base) return std::nullopt;
    fits = fits && !__builtin_mul_overflow(small, base, &small) &&
           !__builtin_add_overflow(small, digit_value(digit), &small);
  }
  const Value magnitude = fits ? Value::integer(small) : big_from_digits(heap, text, base);
  return negative ? negate(heap, magnitude) : magnitude;
}

std::optional<double> parse_float(std::string_view text) {
  const bool negative = pop_sign(text);
  // from_chars would take a second sign, and "nan(...)".
  if (text.empty() || text.starts_with('-') || text.ends_with(')')) return std::nullopt;
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (end != text.data() + text.size()) return std::nullopt;
  if (error != std::errc()) {
    if (!is_tiny(text)) return std::nullopt;
    number = 0;
  }
  return negative ? -number : number;
}

void append_int(Text& out, const Value& integer, int base) {
  if (integer.is(Kind::BigInt)) {
    out += big_to_digits(out.heap, integer, base);
    return;
  }
  std::array<char, 24> buffer;
  out +=
      std::string_view(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), integer.bits(), base).ptr);
}

void append_float(Text& out, double number, char style) {
  if (!std::isfinite(number)) {
    out += std::isnan(number) ? "nan" : number > 0 ? "+inf" : "-inf";
    return;
  }
  std::array<char, 328> buffer;  // the largest float in full, with six decimals
  const double size = std::fabs(number);
  const bool fixed = style == 'g' ? size == 0 || (size >= 1e-4 && size < 1e6) : style == 'f';
  const auto format = fixed ? std::chars_format::fixed : std::chars_format::scientific;
  const auto result = style == 'g' ? std::to_chars(buffer.begin(), buffer.end(), number, format)
                                   : std::to_chars(buffer.begin(), buffer.end(), number, format, 6);
  const std::string_view text(buffer.data(), result.ptr);
  out.heap.charge(30 + text.size());
  out += text;
  if (fixed && text.find('.') == std::string_view::npos) out += ".0";
}

}  // namespace starlark
