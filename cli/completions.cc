// Each script first finds the command among the words typed so far, and then offers what that command takes.
#include <fmt/core.h>

#include "base/diagnostic.h"
#include "base/text.h"
#include "cli/syntax.h"

namespace cli {
namespace {

using Takes = Parameter::Takes;

std::string quoted(const std::string& text) { return "'" + base::replace_all(text, "'", R"('\'')") + "'"; }

std::string all_paths(const Syntax& syntax, std::string_view separator) {
  std::vector<std::string> paths;
  paths.reserve(syntax.commands.size());
  for (const CommandSyntax& command : syntax.commands) paths.push_back(quoted(command.path));
  return base::join_words(paths, separator);
}

std::string bash_offer(const Parameter& parameter) {
  if (parameter.takes == Takes::File) return "compopt -o default";
  if (parameter.takes == Takes::Folder) return "compopt -o dirnames";
  return "words=" + quoted(base::join_words(parameter.choices, " "));
}

std::string for_bash(const Syntax& syntax) {
  std::string values;
  std::string options;
  std::string arguments;
  for (const CommandSyntax& command : syntax.commands) {
    std::vector<std::string> spellings;
    for (const Parameter& option : command.options) {
      base::append(spellings, option.spellings);
      if (option.takes == Takes::Nothing) continue;
      for (const std::string& spelling : option.spellings)
        values += fmt::format("    '{}:{}:'*) {} ;;\n", command.path, spelling, bash_offer(option));
    }
    options += fmt::format("    '{}:'*:-) words='{}' ;;\n", command.path, base::join_words(spellings, " "));
    Parameter next = command.arguments.empty() ? Parameter() : command.arguments.front();
    for (const auto& [name, help] : command.commands) next.choices.push_back(name);
    arguments += fmt::format("    '{}:'*) {} ;;\n", command.path, bash_offer(next));
  }
  return fmt::format(R"sh(# Completions for bash, from `tenon completions bash`.
_tenon() {{
  local command=tenon word=$2 before=$3 words= i
  for ((i = 1; i < COMP_CWORD; i++)); do
    case "$command ${{COMP_WORDS[i]}}" in
      *' --') compopt -o default; return ;;
      {}) command+=" ${{COMP_WORDS[i]}}" ;;
    esac
  done
  # bash splits --color=auto into three words.
  if [[ $before == = ]]; then before=${{COMP_WORDS[COMP_CWORD - 2]}}; fi
  case "$command:$before:${{word:0:1}}" in
{}{}{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -F _tenon tenon
)sh",
                     all_paths(syntax, " | "), values, options, arguments);
}

// What _arguments would take for its own punctuation.
std::string zsh_text(std::string text) {
  for (const std::string mark : {"\\", "[", "]", ":", "$", "`"})
    text = base::replace_all(text, mark, "\\" + mark);
  return text;
}

std::string zsh_offer(const Parameter& parameter) {
  if (parameter.takes == Takes::Nothing) return "";
  const std::string offer = parameter.takes == Takes::File     ? "_files"
                            : parameter.takes == Takes::Folder ? "_files -/"
                            : parameter.takes == Takes::Choice
                                ? "(" + base::join_words(parameter.choices, " ") + ")"
                                : "( )";
  return fmt::format(":{}:{}", zsh_text(parameter.value), offer);
}

std::string for_zsh(const Syntax& syntax) {
  std::string cases;
  for (const CommandSyntax& command : syntax.commands) {
    cases += fmt::format("    '{}')\n      specs=(\n", command.path);
    for (const Parameter& option : command.options) {
      for (const std::string& spelling : option.spellings) {
        const char* joint = option.takes == Takes::Nothing ? "" : spelling.starts_with("--") ? "=" : "+";
        cases += fmt::format("        {}\n",
                             quoted(fmt::format("{}{}{}[{}]{}", option.repeats ? "*" : "", spelling, joint,
                                                zsh_text(option.help), zsh_offer(option))));
      }
    }
    if (!command.commands.empty()) cases += "        ':command:{_describe command commands}'\n";
    for (const Parameter& argument : command.arguments)
      cases += fmt::format("        {}\n", quoted((argument.repeats ? "*" : "") + zsh_offer(argument)));
    cases += "      )\n";
    for (const auto& [name, help] : command.commands)
      cases += fmt::format("      commands+=({})\n", quoted(fmt::format("{}:{}", name, help)));
    cases += "      ;;\n";
  }
  return fmt::format(R"sh(#compdef tenon
# Completions for zsh, from `tenon completions zsh`.
_tenon() {{
  local command=tenon
  local -a specs commands
  local -i i last=1
  for ((i = 2; i < CURRENT; i++)); do
    case "$command $words[i]" in
      *' --') _files; return ;;
      {}) command+=" $words[i]" last=i ;;
    esac
  done
  shift $((last - 1)) words
  ((CURRENT -= last - 1))
  case $command in
{}  esac
  _arguments $specs
}}
# From $fpath this file is the function's body; otherwise it has been sourced.
if [[ $funcstack[1] == _tenon ]]; then _tenon "$@"; else compdef _tenon tenon; fi
)sh",
                     all_paths(syntax, " | "), cases);
}

std::string fish_quoted(const std::string& text) {
  return "'" + base::replace_all(base::replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
}

std::string fish_offer(const Parameter& parameter) {
  if (parameter.takes == Takes::File) return " -F";
  if (parameter.takes == Takes::Folder) return " -f -a '(__fish_complete_directories (commandline -ct))'";
  return parameter.choices.empty() ? " -f"
                                   : " -f -a " + fish_quoted(base::join_words(parameter.choices, " "));
}

std::string for_fish(const Syntax& syntax) {
  std::string text = fmt::format(R"sh(# Completions for fish, from `tenon completions fish`.
function __tenon_is
    set -l command tenon
    for word in (commandline -opc)[2..]
        test "$word" = -- && return 1
        contains -- "$command $word" {} && set command "$command $word"
    end
    test "$command" = "$argv"
end
)sh",
                                 all_paths(syntax, " "));
  for (const CommandSyntax& command : syntax.commands) {
    const std::string start = fmt::format("complete -c tenon -n '__tenon_is {}'", command.path);
    text += start + fish_offer(command.arguments.empty() ? Parameter() : command.arguments.front()) + "\n";
    for (const auto& [name, help] : command.commands)
      text += fmt::format("{} -a {} -d {}\n", start, name, fish_quoted(help));
    for (const Parameter& option : command.options) {
      text += start;
      for (const std::string& spelling : option.spellings)
        text += spelling.starts_with("--") ? " -l " + spelling.substr(2) : " -s " + spelling.substr(1);
      text += fmt::format("{} -d {}\n", option.takes == Takes::Nothing ? "" : " -r" + fish_offer(option),
                          fish_quoted(option.help));
    }
  }
  return text;
}

}  // namespace

std::string completions(const Syntax& syntax, const std::string& shell) {
  if (shell == "bash") return for_bash(syntax);
  if (shell == "zsh") return for_zsh(syntax);
  if (shell == "fish") return for_fish(syntax);
  throw base::Error("CLI0001", fmt::format("there are no completions for '{}'", shell),
                    "use one of: bash, zsh, fish");
}

}  // namespace cli
