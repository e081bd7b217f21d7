// Any bytes are a script that either runs or ends in a diagnostic with a place.
#include "fuzz/target.h"
#include "starlark/interpreter.h"

namespace tenon::fuzz {
namespace {

constexpr std::string_view library =
    "items = [1, {'a': set([2])}]\ndef call(f, *a, **k): return f(*a, **k)\n";

// scripts/fuzz adds the statements of the test scripts.
Samples samples() {
  return {
      "load('lib', 'items', f = 'call')\nf(len, [x for x in items if x])[:1] if False else '%s' % items\n"};
}

bool read(std::string_view text) {
  starlark::Interpreter star({
      .load =
          [](std::string_view label, std::string_view) {
            // Any other label is its own text.
            return starlark::Source{std::string(label), "loaded",
                                    std::string(label == "lib" ? library : label)};
          },
      .limits = {.integer_bits = 4096, .memory_bytes = 1 << 20, .steps = 200'000},
  });
  // The test scripts, which make a good corpus, call this.
  star.predeclare("check", star.function("check", [](const starlark::Call&) { return starlark::Value(); }));
  try {
    star.evaluate({"main", "main", std::string(text)});
    return true;
  } catch (const base::Error& error) {
    const std::optional<base::Span>& span = error.diagnostic().span;
    require(span && span->line > 0 && span->column > 0, "an error has a place");
    return false;
  }
}

const bool added = add_target("starlark", {samples, read});

}  // namespace
}  // namespace tenon::fuzz
