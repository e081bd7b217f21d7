#include <gtest/gtest.h>

#include <thread>

#include "host.h"

namespace starlark {
namespace {

using Strings = std::vector<std::string>;

TEST(StarlarkHost, CallsAGlobalWithValuesOfItsOwn) {
  Host host;
  Interpreter& star = host.star;
  const Value module =
      host.run("def build(ctx, more):\n  print(ctx, more)\n  return [ctx.name + '!', 7, True]\n");
  const Value ctx = star.structure({{"name", star.string("lua")},
                                    {"files", star.strings({"a.c"})},
                                    {"env", star.string_dict({{"CC", "cc"}})}},
                                   "ctx");
  const Value more = star.tuple({Value(), star.dict({{Value::integer(1), star.list({star.bytes("x")})}})});

  const Value result = star.call(*module.field("build"), {ctx}, {{"more", more}});

  EXPECT_EQ(host.printed, R"(ctx(env = {"CC": "cc"}, files = ["a.c"], name = "lua") (None, {1: [b"x"]}))"
                          "\n");
  const std::span<const Value> items = *result.as_sequence();
  EXPECT_EQ(items[0].as_string(), "lua!");
  EXPECT_EQ(items[1].as_int(), 7);
  EXPECT_EQ(items[2].as_bool(), true);
  EXPECT_FALSE(items[2].as_int());
  EXPECT_FALSE(module.field("absent"));
}

TEST(StarlarkHost, ArgumentsThatDoNotFitPointAtTheDefinition) {
  Host host;
  const Value build = *host.run("\ndef build(): pass").field("build");
  const base::Diagnostic error = failure_of([&] { host.star.call(build, {Value()}); });
  EXPECT_EQ(error.message, "build: too many positional arguments: expected 0, got 1");
  EXPECT_EQ(place(error.span), "main.star:2:5");
}

struct Rule {
  explicit Rule(Host& host) {
    host.star.predeclare("rule", host.star.function("rule", [this](const Call& call) {
      call.unpack({required("name", name), optional("sources", sources), optional("env", env),
                   optional("shared", shared), optional("jobs", jobs), optional("cwd", cwd)},
                  2);
      stack = call.stack();
      return Value();
    }));
  }
  std::string name;
  Strings sources = {"default.c"};
  StringPairs env;
  bool shared = false;
  int64_t jobs = 1;
  std::optional<std::string> cwd;
  std::vector<base::Span> stack;
};

TEST(StarlarkNative, UnpacksItsArguments) {
  Host host;
  const Rule rule(host);
  host.run("rule('a', sources = None, cwd = None)");
  EXPECT_EQ(rule.sources, Strings{"default.c"});
  EXPECT_FALSE(rule.cwd);

  host.run(
      "rule('b', ('x.c', 'y.c'), env = {'Z': '1', 'A': '2'}, **dict(shared = True, jobs = 4, cwd = 'src'))");
  EXPECT_EQ(rule.name, "b");
  EXPECT_EQ(rule.sources, (Strings{"x.c", "y.c"}));
  EXPECT_EQ(rule.env, (StringPairs{{"Z", "1"}, {"A", "2"}}));
  EXPECT_TRUE(rule.shared);
  EXPECT_EQ(rule.jobs, 4);
  EXPECT_EQ(rule.cwd, "src");
}

TEST(StarlarkNative, ExplainsBadArguments) {
  Host host;
  const Rule rule(host);
  const StringPairs cases = {
      {"rule()", "the argument 'name' is missing"},
      {"rule(None)", "'name' must be a string, not NoneType"},
      {"rule('a', name = 'b')", "'name' is given twice"},
      {"rule('a', [], {})", "too many positional arguments: expected at most 2, got 3"},
      {"rule('a', 'x.c')", "'sources' must be a list of strings, not string"},
      {"rule('a', ['x.c', 1])", "'sources' must be a list of strings, but item 1 is of type int"},
      {"rule('a', env = {'A': 1})", "'env' must be a dict of strings, but it maps string to int"},
      {"rule('a', shared = 1)", "'shared' must be True or False, not int"},
      {"rule('a', jobs = 1 << 70)", "'jobs' must fit in 64 bits"},
      {"rule('a', source = [])", "there is no parameter 'source'"},
  };
  for (const auto& [text, message] : cases) EXPECT_EQ(host.failure(text).message, "rule: " + message);
  EXPECT_EQ(host.failure("rule('a', source = [])").help, "did you mean 'sources'?");
}

TEST(StarlarkNative, KnowsWhereItWasCalled) {
  Host host;
  const Rule rule(host);
  host.files["lib.star"] = "def library(name):\n    rule(name)\n";
  host.run("load('lib.star', 'library')\n\nx = library(\n  'a')\n");
  ASSERT_EQ(rule.stack.size(), 2);
  EXPECT_EQ(place(rule.stack[0]), "lib.star:2:5");
  EXPECT_EQ(place(rule.stack[1]), "main.star:3:5");
  EXPECT_EQ(rule.stack[1].width, 7);
}

TEST(StarlarkNative, ItsErrorKeepsItsCodeAndGainsThePlaceAndTheStack) {
  Host host;
  host.star.predeclare("refuse", host.star.function("refuse", [](const Call&) -> Value {
    throw base::Error("TST0002", "refused", "ask nicely");
  }));
  host.files["lib.star"] = "def inner(): refuse()\ndef outer(): inner()\nx = outer()\n";
  const base::Diagnostic error = host.failure("load('lib.star', 'x')");
  EXPECT_EQ(error.code, "TST0002");
  EXPECT_EQ(error.help, "ask nicely");
  EXPECT_EQ(place(error.span), "lib.star:1:14");
  EXPECT_EQ(error.notes, (Strings{"in inner, called from lib.star:2:14", "in outer, called from lib.star:3:5",
                                  "in lib.star, loaded from main.star:1:6"}));
}

TEST(StarlarkNative, OpaqueValuesComeBackWithTheirPayload) {
  Host host;
  const Value pick = *host.run("def pick(t):\n  print(t, type(t))\n  return {t: t}[t]").field("pick");
  const Value tool = host.star.call(pick, {host.star.opaque("tool", std::string("lemon"))});
  EXPECT_EQ(host.printed, "<tool> tool\n");
  EXPECT_EQ(*tool.payload<std::string>(), "lemon");
  EXPECT_EQ(tool.payload<int>(), nullptr);
  EXPECT_EQ(pick.payload<std::string>(), nullptr);
}

struct Suspend {};

TEST(StarlarkNative, AnotherExceptionPassesThroughAndTheScriptCanRunAgain) {
  Host host;
  bool fetched = false;
  host.star.predeclare("tree", host.star.function("tree", [&](const Call&) {
    if (!fetched) throw Suspend{};
    return Value::integer(1);
  }));
  host.files["lib.star"] = "x = [tree() for _ in [1]]";
  const Value build =
      *host.run("def build(items):\n  items.append(0)\n  for _ in items: tree()").field("build");
  const Value items = host.star.list({});

  EXPECT_THROW(host.star.call(build, {items}), Suspend);
  EXPECT_THROW(host.run("load('lib.star', 'x')"), Suspend);
  fetched = true;
  host.star.call(build, {items});
  host.run("load('lib.star', 'x')\ncheck(x, [1])");
  EXPECT_EQ(host.star.repr(items), "[0, 0]");
}

TEST(StarlarkHost, CyclesAreFreedWithTheInterpreter) {
  const auto witness = std::make_shared<int>();
  {
    Interpreter star({.load = [](std::string_view, std::string_view) -> Source { throw Suspend{}; }});
    star.predeclare("witness", star.opaque("witness", witness));
    const std::string text = R"(
a = [witness]
a.append((a, a.append))
d = {"witness": witness}
d["self"] = struct(d = d)
def close_over(w):
  def inner(): return inner, w
  return inner
f = close_over(witness)
load("elsewhere", "x")
)";
    EXPECT_THROW(star.evaluate({"main", "main.star", text}), Suspend);
  }
  EXPECT_EQ(witness.use_count(), 1);
}

TEST(StarlarkHost, AValueMayOutliveItsInterpreter) {
  const Value text = Interpreter().string("kept");
  EXPECT_EQ(text.as_string(), "kept");
}

TEST(StarlarkLoad, AModuleRunsOnceAndIsFrozen) {
  Host host;
  host.files["lib.star"] = "print('ran')\nitems = [1]\ndef add(x, to = []): to.append(x)\n";
  host.files["other.star"] = "load('lib.star', mine = 'items')\nsame = mine\n";
  host.run("load('lib.star', 'items')\nload('other.star', 'same')\ncheck({items: 1}[same], 1)");
  EXPECT_EQ(host.printed, "ran\n");
  EXPECT_EQ(host.failure("load('lib.star', 'items')\nitems.append(2)").message,
            "cannot change a frozen list");
  EXPECT_EQ(host.failure("load('lib.star', 'add')\nadd(2)").message, "cannot change a frozen list");
  EXPECT_EQ(host.failure("load('other.star', 'mine')").message, "the loaded file does not define 'mine'");
}

TEST(StarlarkLoad, FreezingReachesThroughEveryKindOfValue) {
  Host host;
  host.files["lib.star"] = R"(
def _counter():
  seen = set()
  return lambda: seen.add(1)
closure = _counter()
method = [].append
nested = struct(pair = ({"key": {}}, 0))
)";
  const std::string load = "load('lib.star', 'closure', 'method', 'nested')\n";
  EXPECT_EQ(host.failure(load + "closure()").message, "cannot change a frozen set");
  EXPECT_EQ(host.failure(load + "method(1)").message, "cannot change a frozen list");
  EXPECT_EQ(host.failure(load + "nested.pair[0]['key'][1] = 2").message, "cannot change a frozen dict");
}

TEST(StarlarkLoad, TheLoaderLearnsWhoAsks) {
  Strings asked;
  Interpreter star({.load = [&](std::string_view label, std::string_view from) {
    asked.push_back(std::string(from) + " " + std::string(label));
    return Source{"id" + std::string(label), "shown", label == ":a" ? "load(':b', y = 'x')\nx = y" : "x = 1"};
  }});
  star.evaluate({"root", "build.star", "load(':a', 'x')"});
  EXPECT_EQ(asked, (Strings{"root :a", "id:a :b"}));
}

TEST(StarlarkLoad, FailuresShowTheLoad) {
  Host host;
  host.files = {
      {"a.star", "load('b.star', 'x')"}, {"b.star", "\nload('a.star', 'x')"}, {"bad.star", "x = = 1"}};
  const base::Diagnostic cycle = host.failure("load('a.star', 'x')");
  EXPECT_EQ(cycle.message, "the loads form a cycle: a.star -> b.star -> a.star");
  EXPECT_EQ(place(cycle.span), "b.star:2:6");

  const base::Diagnostic absent = host.failure("load('absent.star', 'x')");
  EXPECT_EQ(absent.code + " " + place(absent.span), "TST0001 main.star:1:6");

  const base::Diagnostic bad = host.failure("load('bad.star', 'x')");
  EXPECT_EQ(place(bad.span), "bad.star:1:5");
  EXPECT_EQ(bad.notes, Strings{"in bad.star, loaded from main.star:1:6"});
}

TEST(StarlarkSource, ColumnsCountCodePointsAfterABomAndCrlf) {
  Host host;
  EXPECT_EQ(place(host.failure("\xef\xbb\xbfx = 'é界' + nope\r\n").span), "main.star:1:12");
  EXPECT_EQ(place(host.failure("def f():\r\n\r\n  return '😀' + \\\r\n 'é' + 1\r\nf()\r\n").span),
            "main.star:4:6");
  host.run("check('''a\r\nb''', 'a\\nb') # note\r\ncheck('a\\\r\nb', 'ab')");
}

TEST(StarlarkSource, BadLayoutAndBadBytesAreNamed) {
  const StringPairs cases = {
      {"def f():\n\tpass", "a tab cannot indent a line"},
      {"def f():\n    pass\n  pass", "this indentation matches no enclosing block"},
      {"def f():\npass", "expected an indented block, found 'pass'"},
      {"def f():", "expected an indented block, found the end of the file"},
      {" x = 1", "expected an expression, found an indented line"},
      {"x = [1,\n", "this '[' is never closed"},
      {"x = '''a\n", "this string is never closed"},
      {"x = '\xff'", "the file is not valid UTF-8"},
      {std::string(1, '\0'), R"(unexpected character "\x00")"},
  };
  for (const auto& [text, message] : cases) EXPECT_EQ(Host().failure(text).message, message);
}

TEST(StarlarkHost, InterpretersRunSideBySide) {
  std::vector<std::string> results(4);
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (std::string& result : results) {
    threads.emplace_back([&result] {
      Host host;
      host.run("print(len(json.encode({str(i): 'a'.upper() for i in range(10000)})))");
      result = host.printed;
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(results, Strings(4, "108891\n"));
}

}  // namespace
}  // namespace starlark
