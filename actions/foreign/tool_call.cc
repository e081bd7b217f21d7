#include "actions/foreign/tool_call.h"

#include <algorithm>

#include "actions/foreign/paths.h"
#include "actions/link/side_files.h"
#include "base/text.h"

namespace actions {
namespace {

struct SimpleCommand {
  Words words;
  size_t start = 0;  // in the line
  size_t next = 0;   // where the command after it starts
};

// The commands that open a line and are joined by `&&`, as far as they have only words, quotes and
// backslashes.
std::vector<SimpleCommand> simple_commands(std::string_view line) {
  std::vector<SimpleCommand> commands;
  SimpleCommand command;
  bool in_word = false;
  char quote = 0;
  for (size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (quote == 0 && line.substr(at).starts_with("&&")) {
      command.next = ++at + 1;
      commands.push_back(std::exchange(command, {.start = at + 1}));
      in_word = false;
      continue;
    }
    const bool is_blank = quote == 0 && (c == ' ' || c == '\t');
    const bool starts_word = !std::exchange(in_word, !is_blank) && !is_blank;
    if (is_blank) continue;
    if (starts_word) command.words.emplace_back();
    const std::string_view special = quote == '\''  ? ""
                                     : quote == '"' ? "$`"
                                     : starts_word  ? "$`;|&<>()*?[\n#~"
                                                    : "$`;|&<>()*?[\n";
    if (base::contains(special, {&c, 1})) return commands;
    const bool escapes = c == '\\' && quote != '\'' && at + 1 < line.size() &&
                         (quote == 0 || base::contains("$`\"\\", line.substr(at + 1, 1)));
    if (escapes) {
      command.words.back() += line[++at];
    } else if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
    } else {
      command.words.back() += c;
    }
  }
  command.next = line.size();
  if (quote == 0) commands.push_back(std::move(command));
  return commands;
}

bool does_nothing(const Words& words) { return words.empty() || words == Words{":"}; }

// A step starts without its own output.
bool removes(const Words& words, const std::string& file) {
  if (words.size() < 3 || words.back() != file) return false;
  const Words options(words.begin() + 1, words.end() - 1);
  return words.front() == "rm" ? options == Words{"-f"}
                               : base::basename(words.front()) == "cmake" &&
                                     (options == Words{"-E", "rm", "-f"} || options == Words{"-E", "remove"});
}

// The arguments of a front, with the edge's response file expanded. Nullopt if they name another.
std::optional<Words> arguments_of(const Words& words, std::string_view tool, const EdgeCommand& edge) {
  const bool has_launcher = words.size() > 1 && base::basename(words.front()).ends_with("ccache");
  const size_t program = has_launcher ? 1 : 0;
  if (words.empty() || words[program] != front_of(tool)) return std::nullopt;
  Words arguments;
  for (size_t i = program + 1; i < words.size(); ++i) {
    if (!words[i].starts_with('@') || words[i].starts_with("@rpath") ||
        words[i].starts_with("@loader_path")) {
      arguments.push_back(words[i]);
    } else if (words[i].substr(1) == edge.response_file) {
      base::append(arguments, base::shell_words(edge.response));
    } else {
      return std::nullopt;
    }
  }
  return arguments;
}

std::optional<std::string> value_after(const std::string& word, std::string_view option) {
  const bool has_it = word.starts_with(option) && word.size() > option.size() &&
                      base::contains(",=", word.substr(option.size(), 1));
  return has_it ? std::optional(word.substr(option.size() + 1)) : std::nullopt;
}

std::optional<ToolCall> read_compiler(const Words& arguments, bool is_cxx) {
  ToolCall call{.kind = asks_for_link(arguments) ? ToolCall::Kind::Link : ToolCall::Kind::Compile,
                .is_cxx = is_cxx};
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    const bool has_next = i + 1 < arguments.size();
    if (has_next && word == "-o") {
      if (!std::exchange(call.output, arguments[++i]).empty()) return std::nullopt;
    } else if (has_next && (word == "-MF" || word == "-MT" || word == "-MQ" ||
                            (word == "-Xlinker" && arguments[i + 1].starts_with("--dependency-file=")))) {
      ++i;
    } else if (has_next && word.starts_with("-X")) {
      call.arguments.insert(call.arguments.end(), {word, arguments[++i]});
    } else if (const std::optional<std::string> library = value_after(word, "-Wl,--out-implib")) {
      call.import_library = *library;
    } else if (word != "-MD" && word != "-MMD" && !value_after(word, "-Wl,--dependency-file")) {
      call.arguments.push_back(word);
    }
  }
  if (call.output.empty()) return std::nullopt;
  if (call.kind == ToolCall::Kind::Compile)
    return std::ranges::count(arguments, "-c") > 0 ? std::optional(call) : std::nullopt;
  for (const FlagPath& path : paths_in_flags(call.arguments, FlagsOf::Link)) {
    if (path.use != PathUse::Output) continue;
    if (!is_map_path(path, call.arguments)) return std::nullopt;
    call.map = path.in(call.arguments);
  }
  return call;
}

std::optional<ToolCall> read_archiver(const Words& arguments) {
  if (arguments.size() < 2 || arguments[0].find_first_not_of("-qrcsuDT") != std::string::npos ||
      arguments[0].find_first_of("qr") == std::string::npos ||
      std::ranges::any_of(arguments.begin() + 1, arguments.end(),
                          [](const std::string& word) { return word.starts_with('-'); }))
    return std::nullopt;
  return ToolCall{.kind = ToolCall::Kind::Archive,
                  .output = arguments[1],
                  .arguments = {arguments.begin() + 2, arguments.end()}};
}

std::optional<ToolCall> read_call(const Words& words, const EdgeCommand& edge) {
  if (const std::optional<Words> arguments = arguments_of(words, "cc", edge))
    return read_compiler(*arguments, false);
  if (const std::optional<Words> arguments = arguments_of(words, "c++", edge))
    return read_compiler(*arguments, true);
  if (const std::optional<Words> arguments = arguments_of(words, "ar", edge))
    return read_archiver(*arguments);
  return std::nullopt;
}

}  // namespace

std::optional<ToolCall> read_tool_call(const EdgeCommand& edge) {
  const std::vector<SimpleCommand> commands = simple_commands(edge.command);
  std::optional<ToolCall> call;
  auto at = commands.begin();
  while (at != commands.end() && !(call = read_call(at->words, edge))) ++at;
  if (!call) return std::nullopt;

  const auto is_preparation = [&](const SimpleCommand& command) {
    return does_nothing(command.words) || removes(command.words, call->output);
  };
  auto first = at;
  while (first != commands.begin() && is_preparation(*(first - 1))) --first;
  if (first != commands.begin()) {
    // CMake comes back to the build folder after a target's PRE_LINK commands.
    if (call->kind == ToolCall::Kind::Compile || (first - 1)->words != Words{"cd", edge.folder})
      return std::nullopt;
    call->before = edge.command.substr(0, (first - 1)->next - 2);
  }
  size_t end = at->next;
  for (++at; at != commands.end(); end = at++->next) {
    if (does_nothing(at->words)) continue;
    if (call->kind != ToolCall::Kind::Archive) break;
    if (at->words.size() > 1 && at->words.front() == front_of("ranlib") && at->words.back() == call->output)
      continue;
    const std::optional<ToolCall> more = read_call(at->words, edge);
    if (!more || more->kind != ToolCall::Kind::Archive || more->output != call->output) break;
    base::append(call->arguments, more->arguments);
  }
  call->after = base::trimmed(std::string_view(edge.command).substr(end));
  return call->kind == ToolCall::Kind::Compile && !call->after.empty() ? std::nullopt : call;
}

}  // namespace actions
