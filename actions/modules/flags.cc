#include "actions/modules/flags.h"

#include <algorithm>
#include <ranges>

#include "actions/path_flags.h"

namespace actions {
namespace {

bool starts_with_any(std::string_view word, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return word.starts_with(start); });
}

// These change the standard library, which all modules of a unit must see alike.
bool configures_library(std::string_view macro) {
  return starts_with_any(macro, {"_LIBCPP_", "_GLIBCXX_", "__GLIBC_MINOR__", "_FILE_OFFSET_BITS",
                                 "_TIME_BITS", "_FORTIFY_SOURCE", "_WIN32_WINNT"});
}

bool takes_next_word(std::string_view word) {
  constexpr std::string_view options[] = {"-I",      "-D",         "-U",       "-isystem",
                                          "-iquote", "-idirafter", "-include", "-imacros",
                                          "-x",      "-Xclang",    "-mllvm",   "-Xpreprocessor"};
  return std::ranges::count(options, word) > 0;
}

bool is_own(const Words& option) {
  const std::string& word = option.front();
  if (starts_with_any(word, {"-D", "-U"}))
    return !configures_library(option.size() > 1 ? option.back() : word.substr(2));
  return word == "-w" || starts_with_any(word, {"-I", "-i", "-x", "-W", "-pedantic", "-Xpreprocessor"}) ||
         std::ranges::any_of(paths_in_flags(option, FlagsOf::Compile),
                             [](const FlagPath& path) { return path.use != PathUse::UnknownArgument; });
}

}  // namespace

ModuleFlags divide_for_modules(const Words& flags, const Compiler& compiler) {
  ModuleFlags divided{.shared = compiler.flags};
  for (size_t i = compiler.flags.size(); i < flags.size(); ++i) {
    Words option{flags[i]};
    if (takes_next_word(flags[i]) && i + 1 < flags.size()) option.push_back(flags[++i]);
    base::append(is_own(option) ? divided.own : divided.shared, option);
  }
  return divided;
}

int year_of_standard(std::string_view standard) {
  constexpr std::pair<std::string_view, int> years[] = {
      {"++98", 1998}, {"++03", 2003}, {"++11", 2011}, {"++0x", 2011}, {"++14", 2014},
      {"++1y", 2014}, {"++17", 2017}, {"++1z", 2017}, {"++20", 2020}, {"++2a", 2020},
      {"++23", 2023}, {"++2b", 2023}, {"++26", 2026}, {"++2c", 2026}};
  for (const auto& [ending, year] : years) {
    if (standard.ends_with(ending)) return year;
  }
  return 0;
}

int year_of_standard(const Words& flags) {
  for (const std::string& flag : flags | std::views::reverse) {
    if (starts_with_any(flag, {"-std=", "--std="})) return year_of_standard(flag);
  }
  return 0;
}

}  // namespace actions
