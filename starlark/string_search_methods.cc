// The methods of strings that look for other strings: to find, count, replace, or split at them.
#include "starlark/builtin.h"
#include "starlark/indexing.h"
#include "starlark/repr.h"
#include "starlark/search.h"
#include "starlark/unicode.h"

namespace starlark {
namespace {

// Where a method starts. Each method with an "r" twin is written once, for both.
enum class End : uint8_t { Front, Back };

std::optional<size_t> find_from(End end, Heap& heap, std::string_view text, std::string_view part) {
  return end == End::Front ? find_first(heap, text, part) : find_last(heap, text, part);
}

// Removes `size` bytes from that end of `text`, and returns them.
std::string_view cut(End end, std::string_view& text, size_t size) {
  const std::string_view piece = text.substr(end == End::Front ? 0 : text.size() - size, size);
  end == End::Front ? text.remove_prefix(size) : text.remove_suffix(size);
  return piece;
}

bool has_at(End end, Heap& heap, std::string_view text, std::string_view part) {
  heap.charge(2 + part.size() / 16);
  return end == End::Front ? text.starts_with(part) : text.ends_with(part);
}

// The part of the receiver that the second and third arguments select.
std::string_view selected(const Call& call) {
  const std::string_view text = text_of(*call.self);
  if (call.positional.size() == 1) return text;
  const Bounds part = bounds_of(call.positional[1], argument_or_none(call, 2), text.size());
  return text.substr(part.start, part.size);
}

std::string_view separator_argument(const Call& call) {
  const std::string_view separator = string_argument(call, 0);
  if (separator.empty()) call.fail("the separator is empty");
  return separator;
}

// An absent or negative count sets no limit.
size_t count_argument(const Call& call, size_t index) {
  const int64_t count = index < call.positional.size() ? int_argument(call, index) : -1;
  return count < 0 ? SIZE_MAX : count;
}

template <End end>
Value find(const Call& call) {
  const std::string_view text = selected(call);
  const auto at = find_from(end, call.heap, text, string_argument(call, 0));
  return Value::integer(at ? text.data() + *at - text_of(*call.self).data() : -1);
}

template <End end>
Value index_of(const Call& call) {
  Value at = find<end>(call);
  if (at.bits() < 0)
    call.fail(concatenate({"the string does not hold ", brief(call.heap, call.positional[0])}));
  return at;
}

Value count(const Call& call) {
  const std::string_view part = string_argument(call, 0);
  std::string_view text = selected(call);
  int64_t found = 0;
  while (const auto at = find_first(call.heap, text, part)) {
    call.heap.charge(2);
    ++found;
    if (text.empty()) break;
    // The empty string lies between code points.
    text.remove_prefix(part.empty() ? first_point(text).size : *at + part.size());
  }
  return Value::integer(found);
}

Value replace(const Call& call) {
  const std::string_view from = string_argument(call, 0);
  const std::string_view to = string_argument(call, 1);
  std::string_view text = text_of(*call.self);
  Text out(call.heap);
  for (size_t left = count_argument(call, 2); left > 0; --left) {
    const auto at = find_first(call.heap, text, from);
    if (!at) break;
    call.heap.charge(4);
    out += cut(End::Front, text, *at);
    out += to;
    if (text.empty()) break;
    text.remove_prefix(from.size());
    if (from.empty()) out += cut(End::Front, text, first_point(text).size);
  }
  out += text;
  return make_string(out);
}

template <End end>
Value has_affix(const Call& call) {
  const std::string_view text = selected(call);
  const Value& affixes = call.positional[0];
  for (const Value& affix : affixes.is(Kind::Tuple) ? items_of(affixes) : call.positional.first(1)) {
    if (!affix.is(Kind::String)) {
      call.fail(concatenate({"expected a string or a tuple of strings, found ", affix.type_name()}));
    }
    if (has_at(end, call.heap, text, text_of(affix))) return Value::boolean(true);
  }
  return Value::boolean(false);
}

template <End end>
Value remove_affix(const Call& call) {
  const std::string_view affix = string_argument(call, 0);
  std::string_view text = text_of(*call.self);
  if (!has_at(end, call.heap, text, affix)) return *call.self;
  cut(end, text, affix.size());
  return make_string(call.heap, text);
}

// Removes from that end of `text` all up to and with the nearest separator, and returns what came before it.
std::optional<std::string_view> cut_field(End end, Heap& heap, std::string_view& text,
                                          std::string_view separator) {
  const auto at = find_from(end, heap, text, separator);
  if (!at) return std::nullopt;
  const std::string_view field =
      cut(end, text, end == End::Front ? *at : text.size() - *at - separator.size());
  cut(end, text, separator.size());
  return field;
}

template <End end>
Value partition(const Call& call) {
  std::string_view text = text_of(*call.self);
  const auto field = cut_field(end, call.heap, text, separator_argument(call));
  std::array<Value, 3> parts = {field ? make_string(call.heap, *field) : *call.self,
                                field ? call.positional[0] : make_string(call.heap, ""),
                                make_string(call.heap, field ? text : "")};
  if (end == End::Back) std::swap(parts[0], parts[2]);
  return tuple_of(call.heap, parts);
}

// Removes code points from that end of `text` while `wanted` holds, and returns them.
template <class Predicate>
std::string_view cut_while(End end, Heap& heap, std::string_view& text, Predicate wanted) {
  std::string_view rest = text;
  while (!rest.empty()) {
    const Point point = end == End::Front ? first_point(rest) : last_point(rest);
    std::string_view shorter = rest;
    if (!wanted(point.code, cut(end, shorter, point.size))) break;
    rest = shorter;
  }
  heap.charge(1 + text.size() - rest.size());
  return cut(end, text, text.size() - rest.size());
}

void skip_spaces(End end, Heap& heap, std::string_view& text) {
  cut_while(end, heap, text, [](char32_t code, std::string_view) { return is_space(code); });
}

template <End end>
Value split(const Call& call) {
  Heap& heap = call.heap;
  std::string_view text = text_of(*call.self);
  const size_t most = count_argument(call, 1);
  Values fields(heap);
  if (argument_or_none(call, 0).is_none()) {
    for (skip_spaces(end, heap, text); !text.empty() && fields.size() < most; skip_spaces(end, heap, text)) {
      fields.push(make_string(
          heap, cut_while(end, heap, text, [](char32_t code, std::string_view) { return !is_space(code); })));
    }
    if (!text.empty()) fields.push(make_string(heap, text));
  } else {
    const std::string_view separator = separator_argument(call);
    while (fields.size() < most) {
      const auto field = cut_field(end, heap, text, separator);
      if (!field) break;
      fields.push(make_string(heap, *field));
    }
    fields.push(make_string(heap, text));
  }
  if (end == End::Back) fields.reverse();
  return make_list(std::move(fields));
}

Value splitlines(const Call& call) {
  bool keep_ends = false;
  if (!call.positional.empty()) call.unpack({required("keepends", keep_ends)});
  std::string_view text = text_of(*call.self);
  call.heap.charge(text.size());
  Values lines(call.heap);
  while (!text.empty()) {
    size_t size = 0;
    while (size < text.size() && text[size] != '\n' && text[size] != '\r') ++size;
    const size_t ending = size == text.size() ? 0 : text.substr(size, 2) == "\r\n" ? 2 : 1;
    lines.push(make_string(call.heap, text.substr(0, keep_ends ? size + ending : size)));
    text.remove_prefix(size + ending);
  }
  return make_list(std::move(lines));
}

template <End... ends>
Value strip(const Call& call) {
  std::string_view text = text_of(*call.self);
  if (argument_or_none(call, 0).is_none()) {
    (skip_spaces(ends, call.heap, text), ...);
  } else {
    const std::string_view set = string_argument(call, 0);
    const auto in_set = [&](char32_t, std::string_view point) {
      return find_first(call.heap, set, point).has_value();
    };
    (cut_while(ends, call.heap, text, in_set), ...);
  }
  return text.size() == text_of(*call.self).size() ? *call.self : make_string(call.heap, text);
}

constexpr Builtin methods[] = {
    {"count", count, 1, 3},
    {"endswith", has_affix<End::Back>, 1, 3},
    {"find", find<End::Front>, 1, 3},
    {"index", index_of<End::Front>, 1, 3},
    {"lstrip", strip<End::Front>, 0, 1},
    {"partition", partition<End::Front>, 1, 1},
    {"removeprefix", remove_affix<End::Front>, 1, 1},
    {"removesuffix", remove_affix<End::Back>, 1, 1},
    {"replace", replace, 2, 3},
    {"rfind", find<End::Back>, 1, 3},
    {"rindex", index_of<End::Back>, 1, 3},
    {"rpartition", partition<End::Back>, 1, 1},
    {"rsplit", split<End::Back>, 0, 2},
    {"rstrip", strip<End::Back>, 0, 1},
    {"split", split<End::Front>, 0, 2},
    {"splitlines", splitlines, 0, 1},
    {"startswith", has_affix<End::Front>, 1, 3},
    {"strip", strip<End::Front, End::Back>, 0, 1},
};

}  // namespace

std::span<const Builtin> string_search_methods() { return methods; }

}  // namespace starlark
