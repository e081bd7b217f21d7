#include "starlark/big_int.h"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>

#include "starlark/number.h"

namespace starlark {
namespace {

namespace mp = boost::multiprecision;
// Expression templates would only cost compile time here.
using Big = mp::number<mp::cpp_int_backend<>, mp::et_off>;

struct BigInt final : Object {
  explicit BigInt(Big&& number) noexcept : number(std::move(number)) {}
  Big number;
};

size_t words_of(const Big& number) { return number.backend().size(); }

size_t bits_of(const Big& number) {
  const size_t top = words_of(number) - 1;
  return top * sizeof(mp::limb_type) * 8 + std::bit_width(number.backend().limbs()[top]);
}

void check_bits(const Heap& heap, size_t bits) {
  if (bits > heap.limits.integer_bits)
    fail({"an integer passed the limit of ", heap.limits.integer_bits, " bits"});
}

// A big integer is used where it lies; a small one is put in `spare`.
const Big& view(const Value& integer, Big& spare) {
  if (integer.is(Kind::BigInt)) return integer.get<BigInt>().number;
  spare = integer.bits();
  return spare;
}

Value to_value(Heap& heap, Big number) {
  if (number >= INT64_MIN && number <= INT64_MAX) return Value::integer(number.convert_to<int64_t>());
  check_bits(heap, bits_of(number));
  const size_t bytes = number.backend().capacity() * sizeof(mp::limb_type);
  Value value = heap.make<BigInt>(Kind::BigInt, 0, std::move(number));
  heap.reserve(bytes);
  value.object()->footprint += bytes;
  return value;
}

// Boost rounds toward zero, and Starlark down.
Big divide(Operator op, const Big& a, const Big& b) {
  Big quotient;
  Big remainder;
  mp::divide_qr(a, b, quotient, remainder);
  const bool adjust = !remainder.is_zero() && remainder.sign() != b.sign();
  if (op == Operator::FloorDivide) return adjust ? quotient - 1 : quotient;
  return adjust ? remainder + b : remainder;
}

Big shift(const Heap& heap, Operator op, const Big& a, const Value& by) {
  if (a.is_zero()) return 0;
  const size_t count = clamp_int(by);
  if (op == Operator::ShiftLeft) {
    check_bits(heap, bits_of(a) + count);
    return a.sign() > 0 ? a << count : -(-a << count);
  }
  if (count >= bits_of(a)) return a.sign() > 0 ? 0 : -1;
  return a.sign() > 0 ? a >> count : -((-a - 1) >> count) - 1;
}

}  // namespace

Value big_arithmetic(Heap& heap, Operator op, const Value& a, const Value& b) {
  Big spare_a;
  Big spare_b;
  const Big& x = view(a, spare_a);
  const Big& y = view(b, spare_b);
  heap.charge(20 + 2 * (words_of(x) + words_of(y)));
  switch (op) {
    case Operator::Add:
      return to_value(heap, x + y);
    case Operator::Subtract:
      return to_value(heap, x - y);
    case Operator::BitAnd:
      return to_value(heap, x & y);
    case Operator::BitOr:
      return to_value(heap, x | y);
    case Operator::BitXor:
      return to_value(heap, x ^ y);
    case Operator::Multiply:
      heap.charge(words_of(x) * words_of(y) / 2);
      return to_value(heap, x * y);
    case Operator::FloorDivide:
    case Operator::Remainder:
      heap.charge(words_of(x) * (words_of(y) == 1 ? 4 : words_of(x)));
      return to_value(heap, divide(op, x, y));
    default: {
      Big result = shift(heap, op, x, b);
      heap.charge(words_of(result));
      return to_value(heap, std::move(result));
    }
  }
}

int big_compare(Heap& heap, const Value& a, const Value& b) {
  Big spare_a;
  Big spare_b;
  const Big& x = view(a, spare_a);
  heap.charge(4 + words_of(x) / 2);
  return three_way(x.compare(view(b, spare_b)), 0);
}

bool is_negative(const Value& integer) {
  return integer.is(Kind::Int) ? integer.bits() < 0 : integer.get<BigInt>().number.sign() < 0;
}

uint32_t big_hash(Heap& heap, const Value& big) {
  const Big& number = big.get<BigInt>().number;
  heap.charge(words_of(number));
  uint64_t state = number.sign();
  for (const uint64_t word : std::span(number.backend().limbs(), words_of(number))) {
    state = (std::rotl(state, 29) ^ word) * 0x9e3779b97f4a7c15;
  }
  return state >> 32;
}

double big_to_float(Heap& heap, const Value& big) {
  const Big& number = big.get<BigInt>().number;
  heap.charge(20 + words_of(number));
  if (bits_of(number) > 1024) return number.sign() * HUGE_VAL;
  const Big magnitude = mp::abs(number);
  const size_t dropped = bits_of(magnitude) - 64;
  auto top = (magnitude >> dropped).convert_to<uint64_t>();
  // A mark of the bits below, so that what only looks like a tie rounds up.
  if (mp::lsb(magnitude) < dropped) top |= 1;
  return number.sign() * std::ldexp(static_cast<double>(top), static_cast<int>(dropped));
}

Value big_from_float(Heap& heap, double whole) {
  int exponent = 0;
  const auto mantissa = static_cast<int64_t>(std::ldexp(std::frexp(whole, &exponent), 53));
  return big_arithmetic(heap, Operator::ShiftLeft, Value::integer(mantissa), Value::integer(exponent - 53));
}

Value big_from_digits(Heap& heap, std::string_view digits, int base) {
  Big number;
  while (!digits.empty()) {
    // Twelve digits fit a word in every base up to 36.
    const std::string_view group = digits.substr(0, 12);
    digits.remove_prefix(group.size());
    uint64_t scale = 1;
    uint64_t part = 0;
    for (const char digit : group) {
      scale *= base;
      part = part * base + digit_value(digit);
    }
    heap.charge(20 + words_of(number));
    number *= scale;
    number += part;
    check_bits(heap, bits_of(number));
  }
  return to_value(heap, std::move(number));
}

std::string big_to_digits(Heap& heap, const Value& big, int base) {
  Big rest = mp::abs(big.get<BigInt>().number);
  heap.charge(words_of(rest) * (50 + 2 * words_of(rest)));
  constexpr int group = 15;
  uint64_t scale = 1;
  for (int i = 0; i < group; ++i) scale *= base;
  const Big divisor = scale;

  std::string digits;
  Big quotient;
  Big remainder;
  while (!rest.is_zero()) {
    mp::divide_qr(rest, divisor, quotient, remainder);
    rest.swap(quotient);
    auto part = remainder.convert_to<uint64_t>();
    for (int i = 0; i < group && (part != 0 || !rest.is_zero()); ++i, part /= base) {
      digits += "0123456789abcdef"[part % base];
    }
  }
  if (is_negative(big)) digits += '-';
  std::reverse(digits.begin(), digits.end());
  return digits;
}

}  // namespace starlark
