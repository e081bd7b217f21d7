// Laws that must hold for any input, tried on random ones. The seeds are fixed, so a failure repeats.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/text.h"
#include "host.h"

namespace starlark {
namespace {

class Generator {
 public:
  size_t below(size_t limit) { return random_() % limit; }
  std::string one_of(std::string_view words) {
    const std::vector<std::string> all = base::split(words, " ");
    return all[below(all.size())];
  }

  // Often near the edge of a machine word.
  std::string integer() {
    std::string digits;
    for (size_t words = below(4); words > 0; --words) {
      digits += one_of("0000000000000000 ffffffffffffffff 8000000000000000 7fffffffffffffff " +
                       std::to_string(random_() >> 11));
    }
    return "(" + one_of("- +") + "0x0" + digits + " + " + one_of("-1 0 1 12345") + ")";
  }

  std::string text() {
    std::string result = "\"";
    for (size_t count = below(6); count > 0; --count)
      result += one_of(R"(a Z \\ \" ' \n \0 \x7f é 界 😀 / [ , :)");
    return result + "\"";
  }

  // One that JSON can hold.
  std::string value(int depth) {
    const size_t kind = below(depth > 0 ? 6 : 4);
    if (kind == 0) return one_of("None True False 0.0 -0.0");
    if (kind == 1) return integer();
    if (kind == 2) return text();
    if (kind == 3)
      return std::to_string(random_()) + "e" + std::to_string(static_cast<int>(below(600)) - 330);
    std::string items;
    for (size_t count = below(4); count > 0; --count) {
      if (kind == 5) items += text() + " + '" + std::to_string(count) + "': ";
      items += value(depth - 1) + ", ";
    }
    return kind == 4 ? "[" + items + "]" : "{" + items + "}";
  }

 private:
  std::mt19937_64 random_{20240229};
};

void expect_no_error(Host& host, const std::string& text) {
  const base::Diagnostic error = host.failure(text);
  EXPECT_EQ(error.message, "no error") << place(error.span) << " of " << text;
}

TEST(StarlarkProperty, IntegersObeyArithmetic) {
  Host host;
  host.files["laws.star"] = R"(
def laws(a, b, c, n):
  check(a + b - b, a)
  check(a * (b + c), a * b + a * c)
  check((a & b) + (a | b), a + b)
  check(a ^ b, (a | b) - (a & b))
  check(~(a & b), ~a | ~b)
  check(a << n, a * (1 << n))
  check(a >> n, a // (1 << n))
  check(a < b, a - b < 0)
  check([int(str(a)), int("%x" % a, 16), int("%o" % a, 8)], [a, a, a])
  check(float(a), float(str(a)))
  check({float(a): 1}.get(a) == 1, int(float(a)) == a)
  if b:
    check(a // b * b + a % b, a)
    check(abs(a % b) < abs(b) and a % b * b >= 0)
)";
  Generator random;
  for (int i = 0; i < 1000; ++i) {
    std::string text = "load('laws.star', 'laws')\nlaws(";
    for (int operand = 0; operand < 3; ++operand) text += random.integer() + ", ";
    expect_no_error(host, text + std::to_string(random.below(200)) + ")");
  }
}

TEST(StarlarkProperty, ReprAndJsonCanBeReadBack) {
  Host host;
  Generator random;
  for (int i = 0; i < 500; ++i) {
    const std::string definition = "x = " + random.value(3) + "\n";
    const std::string repr = host.star.repr(*host.run(definition).field("x"));
    expect_no_error(host, definition + "check(x, " + repr + ")\ncheck(json.decode(json.encode(x)) == x)\n" +
                              "check(json.decode(json.encode_indent(x)) == x)");
  }
}

TEST(StarlarkProperty, ADictAgreesWithAListOfPairs) {
  Host host;
  Generator random;
  const Value dict = host.star.dict({});
  const Value toggle = *host.run("def toggle(d, k):\n  if d.pop(k, None) == None: d[k] = k").field("toggle");
  std::vector<int64_t> keys;
  for (int i = 0; i < 5000; ++i) {
    // The keys share their low bits, and their number swells and shrinks.
    const bool shrink = i / 500 % 2 == 1 && !keys.empty();
    const int64_t key =
        shrink ? keys[random.below(keys.size())] : static_cast<int64_t>(random.below(400) << 12);
    if (std::erase(keys, key) == 0) keys.push_back(key);
    host.star.call(toggle, {dict, Value::integer(key)});
    const auto entries = *dict.as_dict();
    ASSERT_TRUE(std::ranges::equal(entries, keys,
                                   [](const auto& entry, int64_t k) { return entry.first.as_int() == k; }));
  }
}

TEST(StarlarkProperty, TokenSoupEndsInAResultOrADiagnostic) {
  const std::string tokens =
      "x x y f 0 1 -1 2.5 1e999 0x 'a' '' b'\\xff' ''' \" \\ ( ) ( ) [ ] [ ] { } , , : . ; = += == < + - * "
      "** // % << | ~ "
      "and or not in if else for lambda def return break load pass len range str dict append \n \n \xff é #";
  Generator random;
  for (int i = 0; i < 3000; ++i) {
    std::string text = "def f(x, y):\n  ";
    for (size_t count = 1 + random.below(7); count > 0; --count) text += random.one_of(tokens) + " ";
    const base::Diagnostic error = Host({.steps = 100'000}).failure(text + "\nf([1], 2)");
    EXPECT_TRUE(error.message == "no error" || error.span) << text;
  }
}

TEST(StarlarkProperty, EveryBuiltInTakesAnyArguments) {
  const std::string values =
      "None True 0 -1 3 (1<<63)-1 -(1<<63) 1<<64 0.5 float('nan') '' 'a' 'é'[:1] '{}%s' b'a' [] [1,'a'] "
      "[(1,2)] ('a',) {} "
      "{'a':1} set([1]) range(3) range(-(1<<62),1<<61,1<<60) 'ab'.elems() len struct(a=1)";
  std::string functions =
      "abs all any bool bytes dict dir enumerate float getattr hasattr hash int len list max min print range "
      "repr reversed "
      "set sorted str struct tuple type zip json.encode json.decode json.indent";
  for (const std::string receiver : {"'aéa'", "''", "[1,2]", "{1:2}", "set([1,2])"}) {
    Host host;
    const Value names = *host.run("names = dir(" + receiver + ")").field("names");
    const std::span<const Value> methods = *names.as_sequence();
    for (const Value& name : methods) functions += " " + receiver + "." + host.star.str(name);
  }
  Generator random;
  for (int i = 0; i < 4000; ++i) {
    std::string text = random.one_of(functions) + "(";
    for (size_t count = random.below(4); count > 0; --count) text += random.one_of(values) + ", ";
    const base::Diagnostic error = Host({.steps = 100'000}).failure(text + ")");
    EXPECT_TRUE(error.message == "no error" || error.span) << text;
  }
}

}  // namespace
}  // namespace starlark
