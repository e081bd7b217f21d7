// The methods of strings that classify their code points, change their case, or put strings together,
// and the one method of bytes.
#include "starlark/builtin.h"
#include "starlark/interpolation.h"
#include "starlark/iterator.h"
#include "starlark/unicode.h"

namespace starlark {
namespace {

// Calls `visit` with each code point of the receiver and its bytes, while it returns true.
template <class Visit>
bool each_point(const Call& call, Visit visit) {
  for (std::string_view text = text_of(*call.self); !text.empty();) {
    const Point point = first_point(text);
    call.heap.charge(point.size == 1 ? 2 : 20);
    if (!visit(point.code, text.substr(0, point.size))) return false;
    text.remove_prefix(point.size);
  }
  return true;
}

bool is_letter_or_digit(char32_t code) { return is_letter(code) || is_digit(code); }

template <bool (*is_member)(char32_t)>
Value is_all(const Call& call) {
  return Value::boolean(call.self->truth() &&
                        each_point(call, [](char32_t code, std::string_view) { return is_member(code); }));
}

// Whether there are cased letters, and they are all as that case wants them.
template <Case wanted>
Value is_in_case(const Call& call) {
  bool any_cased = false;
  bool in_word = false;
  const bool all_fit = each_point(call, [&](char32_t code, std::string_view) {
    const Case found = case_of(code);
    const bool starts_word = !std::exchange(in_word, found != Case::None);
    if (found == Case::None) return true;
    any_cased = true;
    return wanted == Case::Title ? starts_word == (found != Case::Lower) : found == wanted;
  });
  return Value::boolean(any_cased && all_fit);
}

// `choose` gives the case for each code point in turn.
template <class Choose>
Value change_case(const Call& call, Choose choose) {
  Text out(call.heap);
  each_point(call, [&](char32_t code, std::string_view bytes) {
    const char32_t changed = to_case(code, choose(code));
    if (changed < 0x80) {
      out += static_cast<char>(changed);
    } else if (changed == code) {
      out += bytes;
    } else {
      append_point(out, changed);
    }
    return true;
  });
  return make_string(out);
}

template <Case wanted>
Value in_case(const Call& call) {
  return change_case(call, [](char32_t) { return wanted; });
}

Value capitalize(const Call& call) {
  return change_case(call,
                     [next = Case::Upper](char32_t) mutable { return std::exchange(next, Case::Lower); });
}

Value title(const Call& call) {
  return change_case(call, [in_word = false](char32_t code) mutable {
    return std::exchange(in_word, case_of(code) != Case::None) ? Case::Lower : Case::Title;
  });
}

Value join(const Call& call) {
  Iterator iterator(call.heap, iterable_argument(call, 0));
  Text out(call.heap);
  size_t index = 0;
  for (Value item; iterator.next(item); ++index) {
    call.heap.charge(4);
    if (!item.is(Kind::String))
      call.fail(concatenate({"item ", index, " must be a string, not ", item.type_name()}));
    if (index != 0) out += text_of(*call.self);
    out += text_of(item);
  }
  return make_string(out);
}

Value elems(const Call& call) { return call.heap.make<Elems>(Kind::Elems, 0, *call.self); }

constexpr Builtin of_strings[] = {
    {"capitalize", capitalize},
    {"elems", elems},
    {"format", string_format, 0, Builtin::any, true},
    {"isalnum", is_all<is_letter_or_digit>},
    {"isalpha", is_all<is_letter>},
    {"isdigit", is_all<is_digit>},
    {"islower", is_in_case<Case::Lower>},
    {"isspace", is_all<is_space>},
    {"istitle", is_in_case<Case::Title>},
    {"isupper", is_in_case<Case::Upper>},
    {"join", join, 1, 1},
    {"lower", in_case<Case::Lower>},
    {"title", title},
    {"upper", in_case<Case::Upper>},
};

constexpr Builtin of_bytes[] = {{"elems", elems}};

}  // namespace

std::span<const Builtin> string_text_methods() { return of_strings; }

std::span<const Builtin> bytes_methods() { return of_bytes; }

}  // namespace starlark
