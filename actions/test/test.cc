#include "actions/test/test.h"

#include <fmt/core.h>

#include <set>

#include "actions/kinds.h"
#include "actions/paths.h"
#include "actions/test/cases.h"
#include "actions/test/interpreter.h"
#include "actions/test/launchers.h"

namespace actions {
namespace {

// Those that the manifest sets stay.
void add_variables(const Words& variables, std::map<std::string, std::string>& environment) {
  for (const std::string& text : variables) {
    const size_t equals = text.find('=');
    if (equals != std::string::npos) environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
}

std::string in_work_folder(std::string_view path) { return base::join(sandbox::work_folder_mark, path); }

// The command, with the machine's part of it added to what the test sees.
Words command_of(TestRun& run, HostFiles& host) {
  if (run.command.empty()) {
    Words command = run.runner.command;
    command.push_back(base::relative_to(output_folder, run.programs.front().path));
    return command;
  }
  if (run.command.front().starts_with(sandbox::work_folder_mark)) return run.command;
  Interpreted found = interpret(run.command, run.data, host.engine());
  if (found.command.front().starts_with('/')) host.add_program(found.command.front());
  base::append(run.host_folders, found.folders);
  return std::move(found.command);
}

std::vector<engine::Input> inputs_of(TestRun& run) {
  std::vector<engine::Input> inputs = std::move(run.data);
  for (engine::Input& file : inputs) file.path = output_path(file.path);
  const size_t data = inputs.size();
  std::set<std::string> taken;
  const auto add = [&](const std::vector<engine::Input>& files) {
    for (const engine::Input& file : files) {
      if (taken.insert(file.path).second) inputs.push_back(file);
    }
  };
  add(run.programs);
  add(run.neighbours);
  if (!run.runner.command.empty()) {
    for (const engine::Input& program : run.programs)
      add({launcher(start_path(program, run.runner), program, run.runner)});
  }
  for (const size_t index : run.linked_programs)
    add(working_folder_entries(run.programs.at(index), run.neighbours, run.runner, run.command.empty()));
  for (size_t i = 0; i < data && !run.linked_programs.empty(); ++i) {
    std::string_view inner = *base::below(output_folder, inputs[i].path);
    const std::string_view name = base::pop_name(inner);
    if (!taken.contains(output_path(name))) continue;
    throw base::Error("PKG0002",
                      fmt::format("'{}' and the program '{}' would have the same place in the working folder",
                                  *base::below(output_folder, inputs[i].path), name),
                      "keep one of them in `data`; `args` and `env` can name the program too");
  }
  return inputs;
}

// One cannot lie within another.
void add_input_folders(const std::vector<engine::Input>& inputs, engine::ViewSpec& view) {
  std::set<std::string_view> folders;
  for (const engine::Input& file : inputs) {
    if (!base::below(output_folder, file.path)) folders.insert(base::parent(file.path));
  }
  for (const std::string_view folder : folders) {
    const auto holds_it = [&](std::string_view other) {
      return other != folder && base::below(other, folder);
    };
    if (std::ranges::none_of(folders, holds_it)) view.push_back({std::string(folder), engine::InputFolder{}});
  }
}

// The built programs come first on PATH, and then the interpreter's neighbours.
void add_command_variables(const std::string& interpreter, TestRun& run) {
  Words folders;
  for (const engine::Input& program : run.programs)
    base::append_new(folders, Words{in_work_folder(base::parent(start_path(program, run.runner)))});
  if (!run.confined) add_variables(base::environment_variables(), run.environment);
  if (const auto given = run.environment.find("PATH"); given != run.environment.end()) {
    folders.push_back(given->second);
  } else {
    if (interpreter.starts_with('/')) folders.emplace_back(base::parent(interpreter));
    base::append_new(folders, Words{"/usr/local/bin", "/usr/bin", "/bin"});
  }
  run.environment["PATH"] = base::join_words(folders, ":");
  // What Python holds back is lost when the test is killed.
  add_variables(
      {"HOME=" + in_work_folder(sandbox::temp_folder), "PYTHONUNBUFFERED=1", "PYTHONDONTWRITEBYTECODE=1"},
      run.environment);
}

}  // namespace

engine::Policy test_policy(const TestRun& run) {
  engine::Policy policy{
      .confinement = run.confined ? engine::Confinement::Sandbox : engine::Confinement::None,
      .cacheable = !run.is_bench,
      .stops_build = false,
      .is_program = true,
      .timeout = run.timeout};
  const std::string& place = run.place.empty() && run.command.empty() ? run.programs.front().path : run.place;
  // No program can have this name.
  if (!place.empty()) policy.keeps_failure_in = place + "@failed";
  if (run.is_bench) return policy;
  policy.reruns = run.reruns;
  policy.repeat = run.repeat;
  // Whoever repeats a test is looking for the failure that a retry would hide.
  policy.retries = run.repeat > 1 ? 0 : run.retries;
  policy.skip_status = skip_status;
  policy.streams_log = !run.captures;
  return policy;
}

Words sanitizer_environment(Toolchain& toolchain, Instrumentation instrumentation, const std::string& root) {
  if (instrumentation != Instrumentation::Address && instrumentation != Instrumentation::Thread) return {};
  Words variables{"UBSAN_OPTIONS=print_stacktrace=1"};
  // gcc's runtimes read debug data themselves.
  std::string symbolizer =
      toolchain.compiler(false).is_clang ? toolchain.companion("llvm-symbolizer", false) : "";
  if (symbolizer.empty()) return variables;
  if (!symbolizer.starts_with('/')) symbolizer = base::join(root, symbolizer);
  variables.push_back(instrumentation == Instrumentation::Address
                          ? "ASAN_SYMBOLIZER_PATH=" + symbolizer
                          : "TSAN_OPTIONS=external_symbolizer_path='" + symbolizer + "'");
  return variables;
}

std::string program_word(const engine::Input& program, const Runner& runner) {
  return in_work_folder(start_path(program, runner));
}

engine::Action test_action(Toolchain& toolchain, HostFiles host, TestRun run) {
  if (!run.runner.command.empty()) host.add_program(run.runner.command.front());
  base::append(run.host_folders, run.runner.folders);
  engine::Action action{.kind = run.is_bench ? kind("bench") : kind("test"),
                        .arguments = command_of(run, host),
                        .folder = std::string(output_folder),
                        .inputs = inputs_of(run),
                        .policy = test_policy(run)};
  base::append(action.arguments, run.arguments);

  const bool by_itself = run.runner.command.empty() && run.command.empty();
  engine::ViewSpec view = by_itself ? host.for_programs(run.host_folders) : host.system(run.host_folders);
  add_input_folders(action.inputs, view);
  const Words for_sanitizer =
      sanitizer_environment(toolchain, run.instrumentation, sandbox::work_folder_mark);
  for (const engine::ViewMount& mount : for_sanitizer.empty() && !toolchain.platform.has_own_compiler
                                            ? engine::ViewSpec()
                                            : toolchain.mounts(false, {})) {
    if (!mount.path.starts_with('/')) view.push_back(mount);
  }
  action.view = std::make_shared<const engine::ViewSpec>(std::move(view));
  if (run.needs_only_libc && by_itself && for_sanitizer.empty() && run.repeat == 1 && run.captures)
    action.policy.remote_execution = engine::RemoteExecution::WithAnyLibc;

  if (run.instrumentation == Instrumentation::Coverage) {
    // The folder is there even if the program writes no counts.
    const std::string counts = in_work_folder(output_path(".counts"));
    action.inputs.push_back({output_path(".counts/.keep"), engine::Literal{}});
    action.outputs = {{.name = ".counts", .is_folder = true}};
    add_variables({"LLVM_PROFILE_FILE=" + counts + "/%m.profraw", "GCOV_PREFIX=" + counts}, run.environment);
  }
  if (!run.command.empty()) add_command_variables(action.arguments.front(), run);
  add_variables(run.confined ? run.runner.sandbox_environment : base::environment_variables(),
                run.environment);
  add_variables(run.runner.environment, run.environment);
  add_variables(for_sanitizer, run.environment);
  for (const auto& [name, value] : run.environment) action.environment.push_back(name + "=" + value);

  // A script may start any number of programs, whose reports would overwrite each other.
  if (!run.is_bench && run.command.empty()) {
    action.outputs.push_back({.name = std::string(cases_file), .is_report = true});
    // A program may change its folder first. Under a runner it may not see this machine's paths.
    const std::string file = by_itself ? in_work_folder(output_path(cases_file)) : std::string(cases_file);
    action.policy.report_requests =
        case_requests(run.arguments, file, run.environment.contains("XML_OUTPUT_FILE"));
    action.policy.program_files = {run.programs.front().path};
    for (const engine::Input& library : run.neighbours) {
      if (base::parent(library.path) == base::parent(run.programs.front().path))
        action.policy.program_files.push_back(library.path);
    }
  }
  return action;
}

}  // namespace actions
