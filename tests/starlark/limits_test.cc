#include <gtest/gtest.h>

#include "base/text.h"
#include "host.h"

namespace starlark {
namespace {

std::string repeated(std::string_view text, size_t count) {
  std::string result;
  for (size_t i = 0; i < count; ++i) result += text;
  return result;
}

void expect_stopped(Host& host, const std::string& text, std::string_view reason) {
  const base::Diagnostic error = host.failure(text);
  EXPECT_TRUE(error.code == "BLD0002" && error.span && base::contains(error.message, reason))
      << text.substr(0, 200) << "\ngave: " << error.message;
}

// A script that runs `setup`, and then `body` without end.
std::string for_ever(const std::string& setup, const std::string& body) {
  return "def main():\n  " + setup + "\n  for i in range(1 << 62): " + body + "\nmain()";
}

TEST(StarlarkLimits, ALargeFileIsRefused) {
  Host host({.source_bytes = 100});
  host.run(std::string(100, '#'));
  expect_stopped(host, std::string(101, '#'), "limit of 100 bytes of source");
}

TEST(StarlarkLimits, DeepSyntaxIsRefused) {
  Host host;
  for (const char* part : {"(", "[", "{1:", "-", "not ", "f(", "x[", "lambda:", "lambda x=", "1 if 1 else ",
                           "1+", "1 or ", "x.", "f().", "[1 for x in ", "[1 for ", "[1 for x["}) {
    expect_stopped(host, "x = " + repeated(part, 20'000), "limit of 500 levels of nesting");
  }
  std::string blocks;
  for (size_t depth = 0; depth < 1000; ++depth) blocks += std::string(depth, ' ') + "def f():\n";
  expect_stopped(host, blocks, "limit of 500 levels of nesting");
}

TEST(StarlarkLimits, LongFlatCodeIsNotNesting) {
  Host host;
  host.run("x = " + repeated("[", 400) + repeated("]", 400));
  host.run("check(len([" + repeated("1, ", 20'000) + "]), 20000)");
  host.run("check([1 " + repeated("for x in [1] if x ", 5000) + "], [1])");
  host.run("def f(x):\n  if x: pass\n" + repeated("  elif x: pass\n", 5000) +
           "  else: return 1\ncheck(f(0), 1)");
}

TEST(StarlarkLimits, DeepValuesAreRefusedWhereTheyWouldRecurse) {
  Host host;
  const std::string nest = "def nest():\n  x = ()\n  for _ in range(1000): x = (x,)\n  return x\n";
  for (const char* use :
       {"repr(nest())", "nest() == nest()", "nest() < nest()", "{nest(): 1}", "json.encode(nest())",
        "json.decode('[' * 100000, None)", "a = []; a.append(a); b = [[a]]; a == b; json.encode(a)"}) {
    expect_stopped(host, nest + use, "limit of 500 levels of nesting");
  }
}

TEST(StarlarkLimits, DeepValuesAreFrozenAndFreedAtAnyDepth) {
  for (const char* wrap :
       {"[x]", "(x,)", "{1: x}", "struct(x = x)", "lambda y = x: y", "[x].append", "close(x)"}) {
    Host().run(
        std::string("def close(x): return lambda: x\ndef nest():\n  x = 0\n  for _ in range(100000): x = ") +
        wrap + "\n  return x\nkept = nest()\nnest()");
  }
}

TEST(StarlarkLimits, DeepCallsAndLoadsAreRefused) {
  Host host;
  std::string calls = "def f1000(): pass\n";
  for (int i = 0; i < 1000; ++i) {
    const std::string next = std::to_string(i + 1);
    calls += "def f" + std::to_string(i) + "(_ = 0): sorted([1], key = f" + next + ")\n";
    host.files[std::to_string(i)] = "load('" + next + "', 'x')";
  }
  expect_stopped(host, calls + "f0()", "limit of 250 levels of nesting");
  expect_stopped(host, "load('0', 'x')", "limit of 250 levels of nesting");
}

TEST(StarlarkLimits, EndlessWorkRunsOutOfSteps) {
  Host host({.steps = 2'000'000});
  const std::string doubled = "a, b = (), ()\n  for _ in range(100): a, b = (a, a), (b, b)";
  const StringPairs cases = {
      {"pass", "pass"},
      {"pass", "all(range(1, 1 << 62))"},
      {"pass", "max(range(1 << 62))"},
      {"pass", "print(i)"},
      {doubled, "a == b"},
      {doubled, "{a: 1}"},
      {doubled, "repr(a)"},
      {doubled, "json.encode(a)"},
      {"s = 'a' * 1000000", "'a' * 1000 + 'b' in s"},
      {"s = 'a' * 1000000", "s.rfind('b')"},
      {"s = 'a' * 100000", "s.strip('b' * 100000 + 'a')"},
      {"a = [0] * 100000", "1 in a"},
      {"a = [0] * 100000", "a.insert(0, a.pop())"},
      {"n = 1 << 100000", "str(n)"},
      {"n = 1 << 100000", "n * n // n"},
  };
  for (const auto& [setup, body] : cases)
    expect_stopped(host, for_ever(setup, body), "limit of 2000000 steps");
  host.run("x = [i for i in range(1000)]");
}

TEST(StarlarkLimits, AHugeValueIsRefusedBeforeItIsMade) {
  Host host;
  for (const char* text :
       {"'a' * 10000000000", "[0] * 10000000000", "(1, 2) * (1 << 100)", "list(range(1000000000000))",
        "zip(range(1 << 62))", "len(*range(1 << 62))", "sorted(range(1 << 40))"}) {
    expect_stopped(host, text, "limit of 512 MiB of memory");
  }
  expect_stopped(host, "1 << 1000000000", "limit of 262144 bits");
  expect_stopped(host, "1 << (1 << 100)", "limit of 262144 bits");
  expect_stopped(host, "int('9' * 1000000)", "limit of 262144 bits");
  expect_stopped(host, "x = 0x" + std::string(100'000, 'f'), "limit of 262144 bits");
  expect_stopped(host, for_ever("n = 3", "n *= n"), "limit of 262144 bits");
}

TEST(StarlarkLimits, GrowthRunsOutOfMemory) {
  Host host({.memory_bytes = 4 << 20});
  const StringPairs cases = {
      {"s = 'a'", "s += s"},
      {"s = 'aa'", "s = s.replace('a', s)"},
      {"s = 'aa'", "s = '%s%s' % (s, s)"},
      {"s = 'aa'", "s = s.join(s.elems())"},
      {"a = [0]", "a += a"},
      {"a = []", "a = [a]"},
      {"a = []", "a.append((1 << 10000) + i)"},
      {"d = {}", "d[i] = i"},
  };
  for (const auto& [setup, body] : cases)
    expect_stopped(host, for_ever(setup, body), "limit of 4 MiB of memory");
}

TEST(StarlarkLimits, MemoryThatIsDroppedCanBeUsedAgain) {
  Host({.memory_bytes = 1 << 20}).run(R"(
def main():
  queue = {}
  for i in range(20000):
    queue[i] = ["x" * 1000, 1 << 1000, {i: str(i).elems()}, repr([i] * 50)]
    queue.pop(i - 10, None)
main()
)");
}

}  // namespace
}  // namespace starlark
