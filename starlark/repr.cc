#include "starlark/repr.h"

#include <algorithm>

#include "starlark/machine.h"
#include "starlark/number.h"
#include "starlark/table.h"
#include "starlark/unicode.h"

namespace starlark {
namespace {

void append_hex_escape(Text& out, uint8_t byte) {
  out += "\\x";
  out += "0123456789abcdef"[byte >> 4];
  out += "0123456789abcdef"[byte & 15];
}

class Printer {
 public:
  // It stops soon after `enough` bytes.
  Printer(Text& out, size_t enough) : out_(out), enough_(enough) {}

  void print(const Value& value) {
    out_.heap.charge(5);
    switch (value.kind()) {
      case Kind::None:
        out_ += "None";
        break;
      case Kind::Bool:
        out_ += value.truth() ? "True" : "False";
        break;
      case Kind::Int:
      case Kind::BigInt:
        append_int(out_, value);
        break;
      case Kind::Float:
        append_float(out_, value.number());
        break;
      case Kind::Bytes:
        out_ += 'b';
        [[fallthrough]];
      case Kind::String:
        quote(text_of(value));
        break;
      case Kind::List:
        container(value, "[", "]");
        break;
      case Kind::Tuple:
        container(value, "(", items_of(value).size() == 1 ? ",)" : ")");
        break;
      case Kind::Dict:
        container(value, "{", "}");
        break;
      case Kind::Set:
        container(value, value.truth() ? "set([" : "set(", value.truth() ? "])" : ")");
        break;
      case Kind::Struct:
        out_ += value.type_name();
        container(value, "(", ")");
        break;
      case Kind::Range:
        range(value.get<Range>());
        break;
      case Kind::Elems:
        print(value.get<Elems>().text);
        out_ += ".elems()";
        break;
      default:
        description(value);
        break;
    }
  }

 private:
  bool done() const { return out_.size() > enough_; }

  void quote(std::string_view text) {
    constexpr std::string_view special = "\a\b\f\n\r\t\v\\\"";
    constexpr std::string_view names = "abfnrtv\\\"";
    text = text.substr(0, enough_);
    out_.heap.charge(2 * text.size());
    out_ += '"';
    while (!text.empty()) {
      const Point point = first_point(text);
      if (point.code >= ' ' && point.code != '"' && point.code != '\\' && point.code != 0x7f &&
          point.code != invalid_point) {
        append_point(out_, point.code);
      } else if (const size_t index = special.find(text[0]); index != std::string_view::npos) {
        out_ += '\\';
        out_ += names[index];
      } else {
        append_hex_escape(out_, text[0]);
      }
      text.remove_prefix(point.size);
    }
    out_ += '"';
  }

  void container(const Value& value, std::string_view opener, std::string_view closer) {
    out_ += opener;
    out_.heap.charge(10 + path_.size() / 4);
    const bool can_recur = value.is(Kind::List) || value.is(Kind::Dict);
    if (can_recur && std::find(path_.begin(), path_.end(), value.object()) != path_.end()) {
      out_ += "...";
    } else {
      path_.push_back(value.object());
      out_.heap.check_depth(path_.size(), "print");
      has_items(value) ? items(items_of(value)) : entries(value);
      path_.pop_back();
    }
    out_ += closer;
  }

  void items(std::span<const Value> all) {
    for (size_t i = 0; i < all.size() && !done(); ++i) {
      if (i != 0) out_ += ", ";
      print(all[i]);
    }
  }

  void entries(const Value& table) {
    std::string_view separator;
    for (const Entry& entry : table.get<Table>()) {
      if (done()) return;
      out_ += std::exchange(separator, ", ");
      if (table.is(Kind::Struct)) {
        out_ += text_of(entry.key);
      } else {
        print(entry.key);
      }
      if (table.is(Kind::Set)) continue;
      out_ += table.is(Kind::Struct) ? " = " : ": ";
      print(entry.value);
    }
  }

  void range(const Range& range) {
    out_.heap.charge(40);
    out_ += "range(";
    if (range.start != 0 || range.step != 1) out_ += concatenate({range.start, ", "});
    out_ += concatenate({range.stop});
    if (range.step != 1) out_ += concatenate({", ", range.step});
    out_ += ')';
  }

  void description(const Value& value) {
    out_.heap.charge(40);
    switch (value.kind()) {
      case Kind::Function:
        out_ += concatenate({"<function ", value.get<Function>().code.name, ">"});
        break;
      case Kind::Builtin:
        out_ += concatenate({"<built-in function ", value.builtin().name, ">"});
        break;
      case Kind::Native:
        out_ += concatenate({"<built-in function ", value.get<Native>().name, ">"});
        break;
      case Kind::Method: {
        const Method& method = value.get<Method>();
        out_ += concatenate(
            {"<built-in method ", method.builtin.name, " of ", method.self.type_name(), " value>"});
        break;
      }
      default:
        out_ += concatenate({"<", value.type_name(), ">"});
        break;
    }
  }

  Text& out_;
  size_t enough_;
  std::vector<const Object*> path_;  // the containers that are open
};

}  // namespace

void append_str(Text& out, const Value& value) {
  if (value.is(Kind::String)) {
    out += text_of(value);
  } else if (value.is(Kind::Int)) {
    out.heap.charge(5);
    append_int(out, value);
  } else if (value.is(Kind::Bytes)) {
    append_valid(out, text_of(value));
  } else {
    append_repr(out, value);
  }
}

void append_repr(Text& out, const Value& value) { Printer(out, SIZE_MAX).print(value); }

std::string brief(Heap& heap, const Value& value) {
  constexpr size_t longest = 100;
  Text out(heap);
  Printer(out, longest).print(value);
  if (out.size() <= longest) return std::string(out.view());
  std::string_view text = out.view();
  size_t size = longest;
  while ((text[size] & 0xc0) == 0x80) --size;
  return concatenate({text.substr(0, size), "..."});
}

}  // namespace starlark
