#include "actions/test/test.h"

#include "actions/kinds.h"
#include "actions/paths.h"

namespace actions {
namespace {

// Those that the manifest sets stay.
void add_variables(const Words& variables, std::map<std::string, std::string>& environment) {
  for (const std::string& text : variables) {
    const size_t equals = text.find('=');
    if (equals != std::string::npos) environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
}

}  // namespace

Words sanitizer_environment(Toolchain& toolchain, Instrumentation instrumentation, const std::string& root) {
  if (instrumentation != Instrumentation::Address && instrumentation != Instrumentation::Thread) return {};
  Words variables{"UBSAN_OPTIONS=print_stacktrace=1"};
  // gcc's runtimes read debug data themselves.
  std::string symbolizer = toolchain.compiler(false).is_clang ? toolchain.companion("llvm-symbolizer") : "";
  if (symbolizer.empty()) return variables;
  if (!symbolizer.starts_with('/')) symbolizer = base::join(root, symbolizer);
  variables.push_back(instrumentation == Instrumentation::Address
                          ? "ASAN_SYMBOLIZER_PATH=" + symbolizer
                          : "TSAN_OPTIONS=external_symbolizer_path='" + symbolizer + "'");
  return variables;
}

std::string program_word(const engine::Input& program, const Runner& /*runner*/) {
  return base::join(sandbox::work_folder_mark, program.path);
}

engine::Action test_action(Toolchain& toolchain, HostFiles host, TestRun run) {
  const bool by_itself = run.runner.command.empty();
  if (!by_itself) host.add_program(run.runner.command.front());
  base::append(run.host_folders, run.runner.folders);
  engine::ViewSpec view = by_itself ? host.for_programs(run.host_folders) : host.system(run.host_folders);
  view.push_back({std::string(base::parent(run.programs.at(0).path)), engine::InputFolder{}});
  const Words for_sanitizer =
      sanitizer_environment(toolchain, run.instrumentation, sandbox::work_folder_mark);
  for (const engine::ViewMount& mount :
       for_sanitizer.empty() ? engine::ViewSpec() : toolchain.mounts(false, {})) {
    if (!mount.path.starts_with('/')) view.push_back(mount);
  }
  engine::Action action{
      .kind = run.is_bench ? kind("bench") : kind("test"),
      .arguments = run.runner.command,
      .folder = std::string(output_folder),
      .inputs = std::move(run.data),
      .view = std::make_shared<const engine::ViewSpec>(std::move(view)),
      .policy = {.confinement = run.confined ? engine::Confinement::Sandbox : engine::Confinement::None,
                 .cacheable = !run.is_bench,
                 .stops_build = false,
                 .is_program = true,
                 .timeout = run.timeout}};
  if (run.needs_only_libc && by_itself && for_sanitizer.empty())
    action.policy.remote_execution = engine::RemoteExecution::WithAnyLibc;
  action.arguments.push_back(base::relative_to(output_folder, run.programs.front().path));
  base::append(action.arguments, run.arguments);
  for (engine::Input& file : action.inputs) file.path = output_path(file.path);
  base::append(action.inputs, run.programs);
  base::append(action.inputs, run.neighbours);
  if (run.instrumentation == Instrumentation::Coverage) {
    // The folder is there even if the program writes no counts.
    const std::string counts = base::join(sandbox::work_folder_mark, output_path(".counts"));
    action.inputs.push_back({output_path(".counts/.keep"), engine::Literal{}});
    action.outputs = {{.name = ".counts", .is_folder = true}};
    add_variables({"LLVM_PROFILE_FILE=" + counts + "/%m.profraw", "GCOV_PREFIX=" + counts}, run.environment);
  }
  add_variables(run.confined ? run.runner.sandbox_environment : base::environment_variables(),
                run.environment);
  add_variables(run.runner.environment, run.environment);
  add_variables(for_sanitizer, run.environment);
  for (const auto& [name, value] : run.environment) action.environment.push_back(name + "=" + value);
  return action;
}

}  // namespace actions
