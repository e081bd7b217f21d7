#include "actions/fetch/program/settings.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdlib>

#include "base/diagnostic.h"
#include "base/file.h"
#include "base/text.h"

namespace actions {
namespace {

std::chrono::seconds parse_timeout(const std::string& text) {
  constexpr int day = 24 * 60 * 60;
  int seconds = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, seconds).ptr != end || seconds < 1 || seconds > day) {
    throw base::Error("CLI0001", fmt::format("TENON_FETCH_TIMEOUT is '{}', which is no time", text),
                      fmt::format("give whole seconds, from 1 to {}", day));
  }
  return std::chrono::seconds(seconds);
}

}  // namespace

FetchSettings FetchSettings::take_from_environment() {
  const auto text = [](const char* name) { return base::environment_variable(name).value_or(""); };
  FetchSettings settings{.urls = base::split(text("TENON_FETCH_URLS"), "\n"),
                         .offline = text("TENON_FETCH_OFFLINE") == "1",
                         .repositories = text("TENON_FETCH_REPOSITORIES"),
                         .progress_file = text("TENON_FETCH_PROGRESS"),
                         .ref = text("TENON_FETCH_REF")};
  unsetenv("TENON_FETCH_URLS");
  if (const auto timeout = base::environment_variable("TENON_FETCH_TIMEOUT"))
    settings.timeout = parse_timeout(*timeout);
  return settings;
}

void Progress::report(uint64_t done, uint64_t total) {
  const auto now = std::chrono::steady_clock::now();
  if (file_.empty() || now < next_) return;
  next_ = now + std::chrono::milliseconds(100);
  try {
    base::write_file(file_ + ".new", fmt::format("{} {}\n", done, total));
    base::move_file(file_ + ".new", file_);
  } catch (const base::Error&) {
    file_.clear();  // the transfer matters, and its display does not
  }
}

}  // namespace actions
