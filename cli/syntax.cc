#include "cli/syntax.h"

#include <CLI/App.hpp>

#include "cli/grammar.h"

namespace cli {
namespace {

using Takes = Parameter::Takes;

std::vector<std::string> choices_for(const std::string& value) {
  if (base::contains(value, "|")) return base::split(value, "|");
  if (value == "TOOLCHAIN") return {"zig", "host"};
  if (value == "PROFILE") return {"debug", "release", "asan", "tsan", "coverage"};
  std::vector<std::string> choices;
  if (value == "TRIPLE") {
    for (const actions::Platform& platform : actions::bundled_platforms())
      choices.emplace_back(platform.triple);
  }
  if (value == "CODE") {
    for (const base::Code& code : base::codes()) choices.emplace_back(code.name);
  }
  return choices;
}

Parameter describe(const CLI::Option& option) {
  Parameter parameter{.help = option.get_description(),
                      .is_required = option.get_required(),
                      .repeats = option.get_items_expected_max() > 1};
  for (const std::string& name : option.get_snames()) parameter.spellings.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) parameter.spellings.push_back("--" + name);
  if (option.get_items_expected_max() == 0) return parameter;

  const std::string& value = parameter.value =
      option.get_type_name().empty() ? option.get_name() : option.get_type_name();
  parameter.choices = choices_for(value);
  const bool is_file = value == "FILE" || value == "PATH" || value == "HEADER" || value.ends_with(".json");
  parameter.takes = !parameter.choices.empty() ? Takes::Choice
                    : value == "DIR"           ? Takes::Folder
                    : is_file                  ? Takes::File
                                               : Takes::Text;
  return parameter;
}

void describe(const CLI::App& app, const std::string& path, std::vector<CommandSyntax>& all) {
  CommandSyntax& command = all.emplace_back(path, app.get_description());
  for (const std::string& line : base::split(app.get_footer(), "\n")) {
    if (line.starts_with("  ")) command.examples.push_back(line.substr(2));
  }
  for (const CLI::Option* option : app.get_options())
    (option->nonpositional() ? command.options : command.arguments).push_back(describe(*option));
  const std::vector<const CLI::App*> below = app.get_subcommands(nullptr);
  for (const CLI::App* each : below) command.commands.emplace_back(each->get_name(), each->get_description());
  for (const CLI::App* each : below) describe(*each, path + " " + each->get_name(), all);
}

}  // namespace

Syntax describe_syntax() {
  Options unused;
  const std::shared_ptr<CLI::App> app = make_parser(unused);
  Syntax syntax{app->version()};
  describe(*app, app->get_name(), syntax.commands);
  return syntax;
}

}  // namespace cli
