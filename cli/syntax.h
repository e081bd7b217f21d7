// The grammar as plain data, for what is written from it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cli {

struct Parameter {
  enum class Takes : uint8_t { Nothing, Text, File, Folder, Choice };

  std::vector<std::string> spellings;  // "-j" and "--jobs"; an argument has none
  std::string value;                   // as the help calls it: "N", "zig|host"
  std::string help;
  Takes takes = Takes::Nothing;
  std::vector<std::string> choices;
  bool is_required = false;
  bool repeats = false;
};

struct CommandSyntax {
  std::string path;  // "tenon cache gc"
  std::string help;
  std::vector<std::string> examples;
  std::vector<Parameter> options;
  std::vector<Parameter> arguments;
  std::vector<std::pair<std::string, std::string>> commands;  // those below it, with their help
};

struct Syntax {
  std::string version;                  // "tenon 1.0"
  std::vector<CommandSyntax> commands;  // `tenon` itself first, and each before those below it
};

Syntax describe_syntax();

// Throws CLI0001 for an unknown shell.
std::string completions(const Syntax& syntax, const std::string& shell);
std::string man_page(const Syntax& syntax);

}  // namespace cli
