#include "actions/fetch/program/settings.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdlib>

#include "base/diagnostic.h"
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

}  // namespace actions
