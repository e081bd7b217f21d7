// tenon(1), in roff. Commands share most options, so each command names its own, and one list explains them.
#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "cli/syntax.h"

namespace cli {
namespace {

constexpr std::string_view closing = R"(.SH ENVIRONMENT
.TP
.B TENON_CACHE_DIR
The cache, which projects share; by default $XDG_CACHE_HOME/tenon.
.TP
.B TENON_CACHE_LIMIT
Its greatest size; by default 10G.
.TP
.B TENON_LINK_MEMORY
What links may take together; by default 75% of the available memory.
.TP
.B TENON_TOOLCHAIN_DIR
The zig toolchain, if not the bundled one.
.TP
.BR CC ", " CXX ", " AR
The programs of the host toolchain.
.SH EXIT STATUS
0 when done; 1 when a package was refused, or a step or test failed;
2 for wrong usage or something missing on this machine;
101 for a fault in Tenon.
.SH SEE ALSO
The whole manual is installed in share/doc/tenon;
manifest.md there describes tenon.toml.
)";

// As a line of its own, in which nothing is a request, and dashes and quotes are what a shell takes.
std::string roff(std::string_view text) {
  std::string line = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    const std::string_view escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ti", "\\(ha"};
    const size_t special = std::string_view("\\-'`~^").find(c);
    line += special == std::string_view::npos ? std::string_view(&c, 1) : escapes[special];
  }
  return line;
}

std::string bold(std::string_view text) { return "\\fB" + roff(text) + "\\fR"; }

std::string entry(const Parameter& parameter) {
  std::vector<std::string> spellings;
  spellings.reserve(parameter.spellings.size());
  for (const std::string& spelling : parameter.spellings) spellings.push_back(bold(spelling));
  std::string head = base::join_words(spellings, ", ");
  if (!parameter.value.empty())
    head += fmt::format("{}\\fI{}\\fR", head.empty() ? "" : " ", roff(parameter.value));
  return fmt::format(".TP\n{}\n{}\n", head, roff(parameter.help));
}

std::string examples(const CommandSyntax& command) {
  std::string text = ".PP\n.RS 4\n.nf\n";
  for (const std::string& example : command.examples) text += roff(example) + "\n";
  return text + ".fi\n.RE\n";
}

std::string section(const CommandSyntax& command) {
  std::string title = command.path;
  for (const Parameter& argument : command.arguments) {
    const std::string word = argument.value + (argument.repeats ? "..." : "");
    title += argument.is_required ? " " + word : " [" + word + "]";
  }
  std::string text = fmt::format(".SS \"{}\"\n{}.\n", roff(title), roff(command.help));
  for (const Parameter& argument : command.arguments) text += entry(argument);
  std::vector<std::string> options;
  options.reserve(command.options.size());
  for (const Parameter& option : command.options) options.push_back(bold(option.spellings.back()));
  return text + ".PP\nOptions:\n" + base::join_words(options, ",\n") + ".\n" + examples(command);
}

}  // namespace

std::string man_page(const Syntax& syntax) {
  const CommandSyntax& top = syntax.commands.front();
  std::string text = fmt::format(R"(.TH TENON 1 "" "{}"
.nh
.ad l
.SH NAME
tenon \- build C and C++ hermetically
.SH SYNOPSIS
\fBtenon\fR \fICOMMAND\fR [\fIARGUMENT\fR...] [\fIOPTION\fR...]
.SH DESCRIPTION
{}
Every step runs in a sandbox, and its result is cached by what it read.
Options go after the command.
{}.SH COMMANDS
)",
                                 syntax.version, roff(top.help), examples(top));
  std::set<std::pair<std::string, std::string>> options;
  for (const CommandSyntax& command : syntax.commands) {
    if (&command != &top) text += section(command);
    for (const Parameter& option : command.options) {
      const std::string& name = option.spellings.back();
      options.emplace(name.substr(name.find_first_not_of('-')), entry(option));
    }
  }
  text += ".SH OPTIONS\n";
  for (const auto& [name, written] : options) text += written;
  return text.append(closing);
}

}  // namespace cli
