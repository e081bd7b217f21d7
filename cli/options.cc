#include "cli/options.h"

#include <CLI/App.hpp>
#include <algorithm>
#include <map>
#include <sstream>

#include "cli/grammar.h"
#include "cli/standard_output.h"

namespace cli {
namespace {

void check_command(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands(nullptr)) names.push_back(command->get_name());
  if (word == "-h" || word == "--help" || word == "--version" ||
      std::ranges::find(names, word) != names.end())
    return;
  if (word.starts_with('-'))
    throw base::Error("CLI0001", "options go after the command", "write `tenon COMMAND " + word + " ...`");
  const std::optional<std::string> meant = base::nearest(word, names);
  throw base::Error(
      "CLI0001", "there is no command '" + word + "'",
      meant ? "did you mean `" + *meant + "`?" : "use one of: " + base::join_words(names, ", "));
}

// Of an option that says how to work, the last value counts, so that an alias can be overridden. Of any
// other, a second value would drop a project, a build or a file without a word.
void refuse_second_values(const CLI::App& command, std::map<std::string, std::string>& given) {
  constexpr std::string_view overridable[] = {"--color", "--jobs", "--remote-jobs", "--sandbox",
                                              "--toolchain"};
  for (const CLI::Option* option : command.get_options()) {
    const std::string name = option->get_name();
    const bool takes_one = option->get_items_expected_max() > 0 &&
                           option->get_multi_option_policy() == CLI::MultiOptionPolicy::TakeLast;
    if (!takes_one || std::ranges::count(overridable, name) > 0) continue;
    // The values stay unsaid, since one may be a URL with a login.
    for (const std::string& value : option->results()) {
      if (given.try_emplace(name, value).first->second != value) {
        throw base::Error("CLI0001", name + " is given twice, and takes one value",
                          "keep one, or run the command once for each");
      }
    }
  }
}

// Where the words after `--` go. Null if the command takes none.
std::vector<std::string>* place_for_arguments(const std::vector<std::string>& words, Options& options) {
  // Options may stand between `watch` and what it repeats.
  constexpr std::string_view repeated[] = {"build", "run", "test", "--"};
  const std::string& command =
      words.front() == "watch" ? *std::ranges::find_first_of(words, repeated) : words.front();
  if (command == "run" || command == "debug") return &options.program_arguments;
  return command == "test" || command == "bench" ? &options.request.tests.arguments : nullptr;
}

}  // namespace

bool parse_options(int argc, char** argv, Options& options) {
  std::vector<std::string> words(argv + 1, argv + argc);
  const std::shared_ptr<CLI::App> app = make_parser(options);
  options.request.profile.clear();
  // What follows `--` is the program's, whatever it looks like.
  const auto dashes = std::ranges::find(words, "--");
  if (auto* arguments = dashes == words.end() ? nullptr : place_for_arguments(words, options)) {
    arguments->assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  options.json = std::ranges::find(words, "--json") != words.end();
  if (words.empty() || words.front() == "help") {
    if (!words.empty()) words.erase(words.begin());
    words.emplace_back("--help");
  }
  check_command(*app, words.front());
  const std::string command = words.front();
  try {
    std::ranges::reverse(words);
    app->parse(words);
  } catch (const CLI::Success& done) {
    std::ostringstream text;
    app->exit(done, text);
    write_standard_output(text.str());
    return false;
  } catch (const CLI::ParseError& error) {
    throw base::Error("CLI0001", error.what(), "`tenon " + command + " --help` lists what it takes");
  }
  std::map<std::string, std::string> given;
  for (const CLI::App* at = app.get(); !at->get_subcommands().empty();) {
    at = at->get_subcommands().front();
    refuse_second_values(*at, given);
    options.command += (options.command.empty() ? "" : " ") + at->get_name();
  }
  options.request.debugs = options.command == "debug";
  options.names_folder =
      !options.target_names.empty() || !options.toolchain.empty() || !options.request.profile.empty();
  options.targets = {actions::host_platform()};
  if (options.request.profile.empty())
    options.request.profile = options.request.goal == project::Goal::Install ? "release" : "debug";
  options.remote.uploads |= options.remote.requires_uploads;
  return true;
}

}  // namespace cli
