#include "starlark/interpolation.h"

#include "starlark/number.h"
#include "starlark/objects.h"
#include "starlark/repr.h"
#include "starlark/unicode.h"

namespace starlark {
namespace {

void append_number(Text& out, char conversion, const Value& number) {
  if (!is_number(number))
    fail({"%", std::string_view(&conversion, 1), " needs a number, not ", number.type_name()});
  const auto style = static_cast<char>(conversion | 0x20);
  if (conversion == 'X' || conversion == 'E' || conversion == 'G') {
    Text lower(out.heap);
    append_number(lower, style, number);
    for (const char byte : lower.view())
      out += static_cast<char>(to_case(static_cast<uint8_t>(byte), Case::Upper));
  } else if (style == 'd' || style == 'o' || style == 'x') {
    const int base = style == 'd' ? 10 : style == 'o' ? 8 : 16;
    append_int(out, is_int(number) ? number : truncate(out.heap, number.number()), base);
  } else {
    append_float(out, to_float(out.heap, number), style);
  }
}

void append_conversion(Text& out, std::string_view rest, const Value& value) {
  out.heap.charge(10);
  if (rest[0] == 's') {
    append_str(out, value);
  } else if (rest[0] == 'r') {
    append_repr(out, value);
  } else if (std::string_view("doxXeEfFgG").find(rest[0]) != std::string_view::npos) {
    append_number(out, rest[0], value);
  } else {
    fail({"unknown conversion %", rest.substr(0, first_point(rest).size)},
         "a conversion is one letter of srdoxXeEfFgG, with no flags or width; %% is a percent sign");
  }
}

// Finds the argument for each pair of braces.
class Fields {
 public:
  explicit Fields(const Call& call) : call_(call) {}

  const Value& next(std::string_view field) {
    call_.heap.charge(10);
    size_t index = 0;
    for (const char digit : field) {
      if (digit_value(digit) >= 10) return named(field);
      index = std::min<size_t>(index * 10 + digit_value(digit), UINT32_MAX);
    }
    (field.empty() ? automatic_ : numbered_) = true;
    if (automatic_ && numbered_) call_.fail("{} and numbered fields cannot be mixed");
    if (field.empty()) index = taken_++;
    if (index >= call_.positional.size())
      call_.fail(concatenate({"there is no positional argument ", index}));
    return call_.positional[index];
  }

 private:
  const Value& named(std::string_view field) const {
    if (field.find_first_of(".[:!{") != std::string_view::npos) {
      call_.fail(concatenate({"the field {", field, "} must be a number or a name"}),
                 "there are no format specifiers, conversions, attributes or indexes");
    }
    for (size_t i = 0; i < call_.names.size(); ++i) {
      call_.heap.charge(2 + field.size() / 16);
      if (text_of(call_.names[i]) == field) return call_.named[i];
    }
    call_.fail(concatenate({"there is no argument named '", field, "'"}));
  }

  const Call& call_;
  size_t taken_ = 0;
  bool automatic_ = false;
  bool numbered_ = false;
};

}  // namespace

Value interpolate(Heap& heap, std::string_view format, const Value& operand) {
  const std::span<const Value> values = operand.is(Kind::Tuple) ? items_of(operand) : std::span(&operand, 1);
  heap.charge(format.size());
  Text out(heap);
  size_t used = 0;
  for (size_t at = 0; at < format.size(); ++at) {
    if (format[at] != '%') {
      out += format[at];
    } else if (++at == format.size()) {
      fail({"the format ends in a single %"});
    } else if (format[at] == '%') {
      out += '%';
    } else if (used == values.size()) {
      fail({"too few values for the format: got ", used});
    } else {
      append_conversion(out, format.substr(at), values[used++]);
    }
  }
  if (used != values.size())
    fail({"too many values for the format: expected ", used, ", got ", values.size()});
  return make_string(out);
}

Value string_format(const Call& call) {
  const std::string_view format = text_of(*call.self);
  call.heap.charge(format.size());
  Text out(call.heap);
  Fields fields(call);
  for (size_t at = 0; at < format.size(); ++at) {
    const char byte = format[at];
    if (byte != '{' && byte != '}') {
      out += byte;
    } else if (at + 1 < format.size() && format[at + 1] == byte) {
      out += format[++at];
    } else {
      const size_t end = format.find('}', at);
      if (byte == '}' || end == std::string_view::npos)
        call.fail("a brace has no partner", "write {{ or }} for a brace");
      append_str(out, fields.next(format.substr(at + 1, end - at - 1)));
      at = end;
    }
  }
  return make_string(out);
}

}  // namespace starlark
