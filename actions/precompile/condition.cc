#include "actions/precompile/condition.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/text.h"

namespace actions::precompile {
namespace {

// Only numbers that are the same with and without a sign are known.
using Value = std::optional<int64_t>;

Value number_of(std::string_view token) {
  std::string digits = base::lower_case(base::replace_all(token, "'", ""));
  digits.resize(digits.find_last_not_of("ulz") + 1);
  const int radix = digits.starts_with("0x")   ? 16
                    : digits.starts_with("0b") ? 2
                    : digits.starts_with('0')  ? 8
                                               : 10;
  const char* end = digits.data() + digits.size();
  int64_t value = 0;
  const auto read = std::from_chars(digits.data() + (radix == 16 || radix == 2 ? 2 : 0), end, value, radix);
  return read.ec == std::errc() && read.ptr == end ? Value(value) : std::nullopt;
}

// Zero for what is no binary operator.
int precedence_of(std::string_view mark) {
  constexpr std::pair<std::string_view, int> operators[] = {
      {"||", 1}, {"or", 1}, {"&&", 2}, {"and", 2}, {"|", 3},  {"^", 4},  {"&", 5},
      {"==", 6}, {"!=", 6}, {"<", 7},  {">", 7},   {"<=", 7}, {">=", 7}, {"<<", 8},
      {">>", 8}, {"+", 9},  {"-", 9},  {"*", 10},  {"/", 10}, {"%", 10}};
  const auto* found = std::ranges::find(operators, mark, &std::pair<std::string_view, int>::first);
  return found == std::end(operators) ? 0 : found->second;
}

Value compute(std::string_view mark, int64_t left, int64_t right) {
  constexpr int64_t small = int64_t{1} << 31;
  if (mark == "==" || mark == "!=") return (left == right) == (mark == "==");
  if (mark == "<" || mark == ">=") return (left < right) == (mark == "<");
  if (mark == ">" || mark == "<=") return (left > right) == (mark == ">");
  if (mark == "|") return left | right;
  if (mark == "^") return left ^ right;
  if (mark == "&") return left & right;
  if (mark == "-") return left >= right ? Value(left - right) : std::nullopt;
  if (mark == "/" || mark == "%")
    return right == 0 ? std::nullopt : Value(mark == "/" ? left / right : left % right);
  if (left >= small || right >= small) return std::nullopt;
  if (mark == "+") return left + right;
  if (mark == "*") return left * right;
  return right >= 32 ? std::nullopt : Value(mark == "<<" ? left << right : left >> right);
}

Value apply(std::string_view mark, Value left, Value right) {
  const int precedence = precedence_of(mark);
  if (precedence > 2) return left && right ? compute(mark, *left, *right) : std::nullopt;
  const bool decides = precedence == 1;
  if ((left && (*left != 0) == decides) || (right && (*right != 0) == decides)) return decides;
  return left && right ? Value(!decides) : std::nullopt;
}

class Parser {
 public:
  explicit Parser(TokenSpan tokens) : rest_(tokens) {}

  Value whole() {
    const Value value = choice();
    return is_sound_ && rest_.empty() ? value : std::nullopt;
  }

 private:
  bool take(std::string_view mark) {
    const bool is_next =
        !rest_.empty() && rest_.front() == mark && rest_.front().kind != Token::Kind::Unknown;
    if (is_next) rest_ = rest_.subspan(1);
    return is_next;
  }

  Value choice() {
    const Value condition = binary(1);
    if (!take("?")) return condition;
    const Value yes = choice();
    is_sound_ &= take(":");
    const Value no = choice();
    return condition ? (*condition != 0 ? yes : no) : std::nullopt;
  }

  Value binary(int least) {
    Value left = unary();
    while (!rest_.empty() && precedence_of(rest_.front().text) >= least) {
      const std::string_view mark = rest_.front().text;
      rest_ = rest_.subspan(1);
      left = apply(mark, left, binary(precedence_of(mark) + 1));
    }
    return left;
  }

  Value unary() {
    if (take("!") || take("not")) {
      const Value value = unary();
      return value ? Value(*value == 0) : std::nullopt;
    }
    if (take("+")) return unary();
    if (take("-") || take("~")) {
      unary();
      return std::nullopt;
    }
    if (take("(")) {
      const Value value = choice();
      is_sound_ &= take(")");
      return value;
    }
    is_sound_ &= !rest_.empty() && rest_.front().kind != Token::Kind::Mark;
    if (rest_.empty()) return std::nullopt;
    const Token token = rest_.front();
    rest_ = rest_.subspan(1);
    if (token.is_name()) return token == "true";
    return token.kind == Token::Kind::Number ? number_of(token.text) : std::nullopt;
  }

  TokenSpan rest_;
  bool is_sound_ = true;
};

}  // namespace

Truth evaluate(TokenSpan condition) {
  constexpr size_t most_tokens = 2000;  // which bounds the parser's depth
  const Value value = condition.size() <= most_tokens ? Parser(condition).whole() : std::nullopt;
  return !value ? Truth::Unknown : *value != 0 ? Truth::Yes : Truth::No;
}

}  // namespace actions::precompile
