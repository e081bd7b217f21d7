#include "starlark/json_reader.h"

#include "starlark/number.h"
#include "starlark/objects.h"
#include "starlark/table.h"
#include "starlark/unicode.h"

namespace starlark {
namespace {

// Not a base::Error, so that a caller can have a default for this and still be stopped by a limit.
struct NotJson {
  std::string_view wanted;
};

class Reader {
 public:
  Reader(Heap& heap, std::string_view text) : heap_(heap), rest_(text) {}

  Value document() {
    Value result = value(1);
    if (!rest_.empty()) throw NotJson{"the end of the text"};
    return result;
  }

  size_t unread() const { return rest_.size(); }

 private:
  bool accept(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  // With the spaces around it.
  Value value(size_t depth) {
    skip_spaces();
    Value result = bare_value(depth);
    skip_spaces();
    return result;
  }

  Value bare_value(size_t depth) {
    if (accept("\"")) return string();
    if (accept("[")) return array(depth);
    if (accept("{")) return object(depth);
    if (accept("true")) return Value::boolean(true);
    if (accept("false")) return Value::boolean(false);
    return accept("null") ? Value() : number();
  }

  Value array(size_t depth) {
    heap_.check_depth(depth, "decode");
    Values items(heap_);
    skip_spaces();
    while (!accept("]")) {
      if (!items.empty() && !accept(",")) throw NotJson{"',' or ']'"};
      items.push(value(depth + 1));
    }
    return make_list(std::move(items));
  }

  Value object(size_t depth) {
    heap_.check_depth(depth, "decode");
    Value dict = make_dict(heap_);
    skip_spaces();
    while (!accept("}")) {
      if (dict.truth() && !accept(",")) throw NotJson{"',' or '}'"};
      skip_spaces();
      if (!accept("\"")) throw NotJson{"a string"};
      const Value key = string();
      skip_spaces();
      if (!accept(":")) throw NotJson{"':'"};
      dict.get<Table>().set(key, value(depth + 1));
    }
    return dict;
  }

  void digits(std::string_view wanted) {
    if (rest_.empty() || digit_value(rest_[0]) >= 10) throw NotJson{wanted};
    while (!rest_.empty() && digit_value(rest_[0]) < 10) rest_.remove_prefix(1);
  }

  Value number() {
    const std::string_view start = rest_;
    accept("-");
    if (!accept("0")) digits("a value");
    const size_t after_whole = rest_.size();
    if (accept(".")) digits("a digit");
    if (accept("e") || accept("E")) {
      if (!accept("+")) accept("-");
      digits("a digit");
    }
    const std::string_view text = start.substr(0, start.size() - rest_.size());
    if (rest_.size() == after_whole) return *parse_int(heap_, text, 10);
    if (const auto real = parse_float(text)) return Value::real(*real);
    rest_ = start;
    throw NotJson{"a number that a float can hold"};
  }

  // After the opening quote.
  Value string() {
    Text out(heap_);
    while (!accept("\"")) {
      if (rest_.empty() || static_cast<uint8_t>(rest_[0]) < ' ') throw NotJson{"a closing quote"};
      if (accept("\\")) {
        append_point(out, escape());
        continue;
      }
      const Point point = first_point(rest_);
      append_point(out, point.code == invalid_point ? replacement_point : point.code);
      rest_.remove_prefix(point.size);
    }
    return make_string(out);
  }

  char32_t escape() {
    constexpr std::string_view names = "\"\\/bfnrt";
    constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
    for (size_t i = 0; i < names.size(); ++i) {
      if (accept(names.substr(i, 1))) return meanings[i];
    }
    if (!accept("u")) throw NotJson{"an escape"};
    const char32_t first = code_unit();
    if (!is_surrogate(first)) return first;
    const std::string_view before_second = rest_;
    if (first < 0xdc00 && accept("\\u")) {
      const char32_t second = code_unit();
      if (is_surrogate(second) && second >= 0xdc00)
        return 0x10000 + ((first & 0x3ff) << 10 | (second & 0x3ff));
    }
    rest_ = before_second;
    return replacement_point;
  }

  char32_t code_unit() {
    char32_t unit = 0;
    for (int i = 0; i < 4; ++i) {
      if (rest_.empty() || digit_value(rest_[0]) >= 16) throw NotJson{"a hexadecimal digit"};
      unit = unit * 16 + digit_value(rest_[0]);
      rest_.remove_prefix(1);
    }
    return unit;
  }

  Heap& heap_;
  std::string_view rest_;
};

}  // namespace

JsonResult read_json(Heap& heap, std::string_view text) {
  heap.charge(5 * text.size());
  Reader reader(heap, text);
  try {
    return {reader.document()};
  } catch (const NotJson& problem) {
    // Unwinding is slow, the more so from deep inside.
    heap.charge(2000 + 500 * std::min(text.size(), heap.limits.value_depth));
    return {Value(), concatenate({"expected ", problem.wanted, " at byte ", text.size() - reader.unread()})};
  }
}

}  // namespace starlark
