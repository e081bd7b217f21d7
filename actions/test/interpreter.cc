#include "actions/test/interpreter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "actions/toolchain/host_files.h"
#include "base/filesystem.h"
#include "base/path.h"

namespace actions {
namespace {

using Words = std::vector<std::string>;

std::string text_of(const engine::Input::Content& file, engine::Engine& engine) {
  if (const auto* local = std::get_if<engine::LocalFile>(&file))
    return engine.reads().text(local->path).value_or("");
  if (const auto* literal = std::get_if<engine::Literal>(&file)) return literal->text;
  return engine.read(std::get<engine::Produced>(file));
}

// The words that go before the script. `env` would search the sandbox's PATH, and the user means their own.
Words interpreter_in(std::string_view text, const std::string& script, engine::Reads& reads) {
  if (text.starts_with("\177ELF")) return {};
  text = base::without_bom(text);
  if (!text.starts_with("#!")) return {"/bin/sh"};
  Words words = base::split(base::pop_line(text).substr(2), " \t\r");
  if (words.empty()) return {"/bin/sh"};
  if (base::basename(words.front()) == "env") {
    const auto name = words.begin() + (words.size() > 1 && words[1] == "-S" ? 2 : 1);
    if (name != words.end() && !name->starts_with('-') && !base::contains(*name, "="))
      words.erase(words.begin(), name);
  }
  const std::optional<std::string> program = find_program(words.front(), reads);
  if (!program) {
    throw base::Error("TST0005",
                      fmt::format("'{}' needs '{}', which this machine does not have", script, words.front()),
                      "install it, or change the script's `#!` line");
  }
  words.front() = *program;
  return words;
}

// A shell takes a carriage return for part of the last word, and so would pass over a `set -e`.
void give_shell_clean_text(const Words& command, std::vector<engine::Input>& data, engine::Engine& engine) {
  constexpr std::string_view shells[] = {"sh", "ash", "bash", "dash", "ksh", "zsh"};
  if (std::ranges::count(shells, base::basename(command.front())) == 0 ||
      std::ranges::count(command, "-c") > 0)
    return;
  for (const std::string& word : command) {
    const auto script = std::ranges::find(data, base::normal_path(word), &engine::Input::path);
    if (script == data.end()) continue;
    const std::string text = text_of(script->content, engine);
    std::string clean(base::without_bom(text));
    if (clean.substr(0, clean.find('\n')).ends_with('\r')) clean = base::replace_all(clean, "\r\n", "\n");
    if (clean != text) script->content = engine::Literal{std::move(clean)};
    return;
  }
}

Words pyenv_versions(const std::string& pyenv, engine::Engine& engine) {
  engine::Reads& reads = engine.reads();
  if (const std::optional<std::string> chosen = reads.variable("PYENV_VERSION"))
    return base::split(*chosen, ":");
  std::optional<std::string> text;
  for (std::string folder = engine.root(); !text; folder = std::string(base::parent(folder))) {
    text = reads.text(base::join(folder, ".python-version"));
    if (folder == "/") break;
  }
  return base::split(text ? *text : reads.text(base::join(pyenv, "version")).value_or(""), " \t\r\n");
}

// "3.12" stands for the latest 3.12.N.
std::string installed_version(const std::string& wanted, const std::string& versions, engine::Reads& reads) {
  std::string latest;
  for (const base::FolderEntry& entry : reads.list(versions)) {
    if (entry.name == wanted) return wanted;
    const bool is_release =
        entry.name.starts_with(wanted + ".") && entry.name.back() >= '0' && entry.name.back() <= '9';
    if (is_release && strverscmp(entry.name.c_str(), latest.c_str()) > 0) latest = entry.name;
  }
  return latest.empty() ? wanted : latest;
}

// A shim chooses by the user's variables and working folder, and a test has neither.
std::string without_shim(const std::string& program, engine::Engine& engine) {
  engine::Reads& reads = engine.reads();
  const std::string shims(base::parent(program));
  if (base::basename(shims) != "shims" || !base::contains(reads.text(program).value_or(""), "PYENV_ROOT"))
    return program;
  const std::string pyenv(base::parent(shims));
  const std::string versions = base::join(pyenv, "versions");
  Words folders;
  for (const std::string& version : pyenv_versions(pyenv, engine)) {
    if (version == "system") break;
    folders.push_back(fmt::format("{}/{}/bin", versions, installed_version(version, versions, reads)));
  }
  base::append(folders, base::split(reads.variable("PATH").value_or(""), ":"));
  for (const std::string& folder : folders) {
    std::string real = base::normal_path(base::join(folder, base::basename(program)));
    if (real.starts_with('/') && real != program && reads.stamp(real).executable) return real;
  }
  return program;
}

// Python looks for a virtual environment beside the path that it was started by, and does not follow its
// links.
Words virtual_environment_of(const std::string& program, engine::Reads& reads) {
  const std::string_view prefix = base::parent(base::parent(program));
  const std::string settings = base::join(prefix, "pyvenv.cfg");
  const std::optional<std::string> text = reads.text(settings);
  if (!text) return {};
  Words folders{settings, base::join(prefix, "bin"), base::join(prefix, "lib"), base::join(prefix, "lib64")};
  for (const std::string& line : base::split(*text, "\r\n")) {
    if (!line.starts_with("home = /")) continue;
    const std::string home = line.substr(line.find('/'));
    folders.insert(folders.end(), {home, base::join(base::parent(home), "lib")});
  }
  return folders;
}

}  // namespace

Interpreted interpret(Words command, std::vector<engine::Input>& data, engine::Engine& engine) {
  if (!command.front().starts_with('/')) {
    const std::string script = base::normal_path(command.front());
    const auto file = std::ranges::find(data, script, &engine::Input::path);
    if (file == data.end()) {
      throw base::Error("TST0005", fmt::format("'{}' is not among the test's files", script),
                        "name a file of the package, or a program on PATH");
    }
    command.front() = "./" + script;
    const Words before = interpreter_in(text_of(file->content, engine), script, engine.reads());
    if (before.empty()) return {std::move(command)};
    command.insert(command.begin(), before.begin(), before.end());
  }
  give_shell_clean_text(command, data, engine);
  command.front() = without_shim(command.front(), engine);
  Words folders = virtual_environment_of(command.front(), engine.reads());
  return {std::move(command), std::move(folders)};
}

}  // namespace actions
