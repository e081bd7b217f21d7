// The `json` module. Objects are written with their keys sorted, so equal values give equal text.
#include <algorithm>
#include <cmath>

#include "starlark/builtin.h"
#include "starlark/compare.h"
#include "starlark/iterator.h"
#include "starlark/json_reader.h"
#include "starlark/number.h"
#include "starlark/table.h"
#include "starlark/unicode.h"

namespace starlark {
namespace {

void write_value(const Call& call, Text& out, const Value& value, size_t depth);

void write_string(Text& out, std::string_view text) {
  constexpr std::string_view special = "\"\\\b\f\n\r\t";
  constexpr std::string_view names = "\"\\bfnrt";
  out.heap.charge(3 * text.size());
  out += '"';
  while (!text.empty()) {
    const Point point = first_point(text);
    if (point.code >= ' ' && point.code != '"' && point.code != '\\') {
      append_point(out, point.code == invalid_point ? replacement_point : point.code);
    } else if (const size_t index = special.find(text[0]); index != std::string_view::npos) {
      out += '\\';
      out += names[index];
    } else {
      out += point.code < 16 ? "\\u000" : "\\u00";
      append_int(out, Value::integer(point.code), 16);
    }
    text.remove_prefix(point.size);
  }
  out += '"';
}

void write_object(const Call& call, Text& out, const Table& table, size_t depth) {
  // On the heap, since there is one of these for each level that is open.
  Values keys(call.heap);
  for (const Entry& entry : table) {
    if (!entry.key.is(Kind::String))
      call.fail(concatenate({"a key must be a string, not ", entry.key.type_name()}));
    keys.push(entry.key);
  }
  std::sort(keys.begin(), keys.end(),
            [&](const Value& a, const Value& b) { return compare(call.heap, a, b) < 0; });
  out += '{';
  for (const Value& key : keys) {
    if (&key != keys.begin()) out += ',';
    write_string(out, text_of(key));
    out += ':';
    write_value(call, out, table.find(key)->value, depth);
  }
  out += '}';
}

void write_array(const Call& call, Text& out, const Value& source, size_t depth) {
  Iterator iterator(call.heap, source);
  std::string_view separator;
  out += '[';
  for (Value item; iterator.next(item);) {
    out += std::exchange(separator, ",");
    write_value(call, out, item, depth);
  }
  out += ']';
}

void write_value(const Call& call, Text& out, const Value& value, size_t depth) {
  call.heap.charge(10);
  if (value.is_none()) {
    out += "null";
  } else if (value.is(Kind::Bool)) {
    out += value.truth() ? "true" : "false";
  } else if (is_int(value)) {
    append_int(out, value);
  } else if (value.is(Kind::Float)) {
    if (!std::isfinite(value.number())) call.fail("JSON has no infinity and no NaN");
    append_float(out, value.number());
  } else if (value.is(Kind::String)) {
    write_string(out, text_of(value));
  } else if (value.is(Kind::Dict) || value.is(Kind::Struct)) {
    call.heap.check_depth(depth + 1, "encode");
    write_object(call, out, value.get<Table>(), depth + 1);
  } else if (is_iterable(value)) {
    call.heap.check_depth(depth + 1, "encode");
    write_array(call, out, value, depth + 1);
  } else {
    call.fail(concatenate({"JSON has no value of type ", value.type_name()}));
  }
}

// Lays out valid JSON with one item on each line. Strings and numbers stay as they were written.
Value lay_out(const Call& call, std::string_view json) {
  std::string prefix;
  std::string indent = "\t";
  named_part(call).unpack({optional("prefix", prefix), optional("indent", indent)});
  call.heap.charge(4 * json.size());

  Text out(call.heap);
  size_t depth = 0;
  const auto new_line = [&] {
    call.heap.charge(2 * depth);
    out += '\n';
    out += prefix;
    for (size_t i = 0; i < depth; ++i) out += indent;
  };
  char previous = '\0';
  for (size_t at = 0; at < json.size(); ++at) {
    const char byte = json[at];
    if (is_space(static_cast<uint8_t>(byte))) continue;
    const bool opened = previous == '[' || previous == '{';
    const bool closes = byte == ']' || byte == '}';
    if (opened != closes) {
      depth = opened ? depth + 1 : depth - 1;
      new_line();
    }
    const size_t start = at;
    if (byte == '"') {
      for (++at; json[at] != '"'; ++at) at += json[at] == '\\' ? 1 : 0;
    }
    out += json.substr(start, at + 1 - start);
    if (byte == ',') new_line();
    if (byte == ':') out += ' ';
    previous = byte;
  }
  return make_string(out);
}

Value encode(const Call& call) {
  Text out(call.heap);
  write_value(call, out, call.positional[0], 0);
  return make_string(out);
}

Value encode_indent(const Call& call) { return lay_out(call, text_of(encode(call))); }

Value decode(const Call& call) {
  const std::string_view text = string_argument(call, 0);
  Value source;
  Value fallback;
  call.unpack({required("x", source), optional("default", fallback)});
  JsonResult result = read_json(call.heap, text);
  if (result.problem.empty()) return std::move(result.value);
  if (call.positional.size() + call.names.size() == 1) call.fail(result.problem);
  return fallback;
}

Value indent(const Call& call) {
  const std::string_view text = string_argument(call, 0);
  if (const JsonResult result = read_json(call.heap, text); !result.problem.empty())
    call.fail(result.problem);
  return lay_out(call, text);
}

constexpr Builtin functions[] = {
    {"json.decode", decode, 1, 2, true},
    {"json.encode", encode, 1, 1},
    {"json.encode_indent", encode_indent, 1, 1, true},
    {"json.indent", indent, 1, 1, true},
};

}  // namespace

std::span<const Builtin> json_functions() { return functions; }

}  // namespace starlark
