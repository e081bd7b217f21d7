// A libFuzzer target: any bytes are a script that either runs or ends in a diagnostic with a place.
#include <cstdlib>

#include "rules/starlark/interpreter.h"

namespace {

constexpr std::string_view library =
    "items = [1, {'a': set([2])}]\ndef call(f, *a, **k): return f(*a, **k)\n";

void run(std::string_view text) {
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
  } catch (const base::Error& error) {
    const std::optional<base::Span>& span = error.diagnostic().span;
    if (!span || span->line == 0 || span->column == 0) std::abort();
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  run({reinterpret_cast<const char*>(data), size});
  return 0;
}
