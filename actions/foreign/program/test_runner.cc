#include "actions/foreign/program/test_runner.h"

#include <fcntl.h>
#include <regex.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <map>

#include "actions/foreign/paths.h"
#include "actions/foreign/program/fronts.h"
#include "actions/foreign/test_environment.h"
#include "actions/test/test.h"
#include "base/filesystem.h"
#include "base/process.h"

namespace actions {
namespace {

struct Stage {
  std::multimap<std::string, std::string> options;
  Words command;

  Words all(const std::string& option) const {
    Words values;
    for (auto [at, end] = options.equal_range(option); at != end; ++at) values.push_back(at->second);
    return values;
  }
  std::string last(const std::string& option) const {
    const Words values = all(option);
    return values.empty() ? "" : values.back();
  }
};

int fail(const std::string& why, int status = 1) {
  base::write_all(STDOUT_FILENO, "tenon: " + why + "\n", "the test's output");
  return status;
}

// CMake has no repeat counts, and a backslash takes any character as it is.
std::string as_extended(std::string_view pattern) {
  std::string extended;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '[') {
      const size_t close = pattern.find(']', at + (pattern.substr(at).starts_with("[^") ? 3 : 2));
      extended += pattern.substr(at, close - at + (close == std::string_view::npos ? 0 : 1));
      at = std::min(close, pattern.size());
      continue;
    }
    const bool is_escaped = pattern[at] == '\\' && at + 1 < pattern.size();
    const char c = pattern[is_escaped ? ++at : at];
    if (base::contains(is_escaped ? "^$.[]|()*+?{}\\" : "{}\\", {&c, 1})) extended += '\\';
    extended += c;
  }
  return extended;
}

std::optional<std::string> first_match(const Words& patterns, const std::string& output) {
  for (const std::string& pattern : patterns) {
    regex_t compiled{};
    if (regcomp(&compiled, as_extended(pattern).c_str(), REG_EXTENDED | REG_NOSUB) != 0) continue;
    const bool matches = regexec(&compiled, output.c_str(), 0, nullptr, 0) == 0;
    regfree(&compiled);
    if (matches) return pattern;
  }
  return std::nullopt;
}

Words environment_of(const Stage& stage, const Words& of_runner) {
  Words assignments = base::environment_variables();
  base::append(assignments, of_runner);
  base::append(assignments, stage.all("--set"));
  return test_environment(assignments, stage.all("--modify"));
}

bool was_built(const std::string& program) {
  const std::string path = base::absolute_path(program);
  return base::contains(program, "/") && base::below(sandbox::work_folder, path) &&
         !base::below(in_sandbox(helpers_folder), path) && !base::MappedFile(path).bytes().starts_with("#!");
}

// Without a reader, its output goes straight on.
int run_command(const Stage& stage, std::string* output) {
  const Front runner = read_front("run");
  Words command = was_built(stage.command.front()) ? runner.command : Words();
  base::append(command, stage.command);
  std::array<int, 2> ends{-1, -1};
  if (output != nullptr && pipe2(ends.data(), O_CLOEXEC) != 0) base::throw_system_error("create", "a pipe");
  const base::Fd reading(ends[0]);
  base::Fd writing(ends[1]);
  const int to = writing ? writing.get() : STDOUT_FILENO;
  const int errors = stage.last("--protocol").empty() ? to : STDERR_FILENO;
  base::Process process(
      {command, environment_of(stage, runner.environment), {{STDOUT_FILENO, to}, {STDERR_FILENO, errors}}});
  if (output != nullptr) {
    writing = base::Fd();
    base::read_chunks(reading.get(), "the test's output", [&](std::string_view chunk) {
      base::write_all(STDOUT_FILENO, chunk, "the test's output");
      *output += chunk;
    });
    std::erase(*output, '\0');
    *output = base::replace_all(*output, "\r\n", "\n");
  }
  return process.wait();
}

int judge_tap(std::string_view output) {
  size_t planned = 0;
  size_t count = 0;
  size_t skipped = 0;
  while (!output.empty()) {
    const std::string line = base::lower_case(base::pop_line(output));
    if (line.starts_with("bail out!")) return 1;
    if (line.starts_with("1..")) planned = std::strtoull(&line[3], nullptr, 10);
    if (!line.starts_with("ok") && !line.starts_with("not ok")) continue;
    ++count;
    if (base::contains(line, "# skip")) ++skipped;
    if (line.starts_with("not ok") != base::contains(line, "# todo")) return 1;
  }
  if (planned != 0 && planned != count)
    return fail("it planned " + std::to_string(planned) + " cases, and ran " + std::to_string(count));
  return count == skipped ? skip_status : 0;
}

int run_stage(const Stage& stage) {
  if (stage.command.empty())
    return fail("its program was not found; the project's default targets do not make it");
  const std::string folder = stage.last("--folder");
  if (chdir(folder.c_str()) != 0) return fail("there is no folder '" + folder + "' to start in");
  for (const std::string& file : stage.all("--require")) {
    if (access(file.c_str(), F_OK) != 0) return fail("it requires '" + file + "', which is not there");
  }
  const Words wanted = stage.all("--pass");
  const bool is_tap = stage.last("--protocol") == "tap";
  std::string output;
  int status = run_command(
      stage, is_tap || !wanted.empty() || stage.options.contains("--fail") || stage.options.contains("--skip")
                 ? &output
                 : nullptr);

  if (stage.options.contains("--pass-status"))
    status = stage.last("--pass-status") == std::to_string(status) ? 0 : std::max(status, 1);
  if (stage.last("--skip-status") == std::to_string(status) || first_match(stage.all("--skip"), output))
    return skip_status;
  const std::string expected = stage.last("--expect");
  constexpr int by_signal = 128;
  if (status > by_signal && status < by_signal + NSIG && expected != "any-failure") return status;
  std::string why;
  if (is_tap && status == 0) {
    status = judge_tap(output);
    if (status == skip_status) return status;
  }
  if (!wanted.empty()) status = first_match(wanted, output) ? 0 : 1;
  if (!wanted.empty() && status != 0) why = "its output does not match " + base::join_words(wanted, ", nor ");
  if (const std::optional<std::string> barred = first_match(stage.all("--fail"), output)) {
    status = 1;
    why = "its output matches " + *barred;
  }
  if (!expected.empty()) return status != 0 ? 0 : fail("it passed, and was expected to fail");
  if (!why.empty()) return fail(why);
  return status == skip_status ? 1 : status;
}

}  // namespace

int run_test(const Words& arguments) {
  std::vector<Stage> stages(1);
  for (auto at = arguments.begin(); at + 1 < arguments.end();) {
    const std::string& option = *at++;
    const std::string& value = *at++;
    if (option != "--run") {
      stages.back().options.emplace(option, value);
      continue;
    }
    const auto end = at + std::stol(value);
    stages.back().command = {std::exchange(at, end), end};
    stages.emplace_back();
  }
  stages.pop_back();

  for (const Stage& stage : stages) {
    const std::string role = stage.last("--role");
    const int status = run_stage(stage);
    if (role.empty() || (role == "setup" && status == skip_status)) return status;
    if (role == "setup" && status != 0) break;
  }
  return fail("it was not run, since the set-up of a fixture failed");
}

}  // namespace actions
