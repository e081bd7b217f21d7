#include "host.h"

namespace starlark {
namespace {

Value check(const Call& call) {
  Value got;
  Value wanted = Value::boolean(true);
  call.unpack({required("got", got), optional("wanted", wanted)});
  if (call.positional.size() == 2) wanted = call.positional[1];
  // As text, so that 1 is not 1.0, order counts, and `==` is not its own judge.
  const std::string got_text = call.interpreter().repr(got);
  const std::string wanted_text = call.interpreter().repr(wanted);
  if (got_text != wanted_text) call.fail("got " + got_text + ", wanted " + wanted_text);
  return {};
}

}  // namespace

Host::Host(const Limits& limits)
    : star({
          .print = [this](std::string_view line) { printed.append(line) += '\n'; },
          .load =
              [this](std::string_view label, std::string_view) {
                const auto file = files.find(std::string(label));
                if (file == files.end()) throw base::Error("TST0001", "no such file");
                return Source{file->first, file->first, file->second};
              },
          .limits = limits,
      }) {
  star.predeclare("check", star.function("check", check));
}

Value Host::run(const std::string& text) {
  return star.evaluate({"main " + std::to_string(++runs), "main.star", text});
}

base::Diagnostic Host::failure(const std::string& text) {
  return failure_of([&] { run(text); });
}

base::Diagnostic failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const base::Error& error) {
    return error.diagnostic();
  }
  return {.message = "no error"};
}

std::string place(const std::optional<base::Span>& span) {
  if (!span) return "nowhere";
  return span->file + ":" + std::to_string(span->line) + ":" + std::to_string(span->column);
}

}  // namespace starlark
