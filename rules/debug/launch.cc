#include "rules/debug/launch.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "actions/foreign/paths.h"
#include "actions/foreign/test_environment.h"
#include "actions/test/test.h"
#include "base/filesystem.h"
#include "rules/foreign/built_files.h"
#include "sandbox/command.h"

namespace rules {
namespace {

using actions::Words;

// Beside the folder that keeps a failed run's files.
std::string debug_folder_of(const engine::Action& run) {
  const std::string& kept = run.policy.keeps_failure_in;
  return kept.substr(0, kept.rfind('@')) + "@debug";
}

// Returns where it lies. It has nothing but the folder for temporary files.
std::string make_anew(const std::string& folder, const std::string& maker, engine::Engine& engine) {
  engine.publisher().list().declare(folder, maker);
  engine.publisher().list().add(folder, true);
  std::string on_disk = engine.folders().on_disk(folder);
  base::remove_tree(on_disk);
  base::make_folders(base::join(on_disk, sandbox::temp_folder));
  return on_disk;
}

void copy_input(const engine::Input::Content& content, const std::string& to, engine::Engine& engine) {
  const auto mode = [](bool executable) { return executable ? 0777U : 0666U; };
  if (const auto* literal = std::get_if<engine::Literal>(&content))
    return base::write_file(to, literal->text, mode(literal->executable));
  const std::string from = engine.locate(content);
  const auto* produced = std::get_if<engine::Produced>(&content);
  const bool executable = produced != nullptr && produced->inner.empty()
                              ? engine.graph().action(produced->action).outputs[produced->output].executable
                              : access(from.c_str(), X_OK) == 0;
  base::copy_data(base::open_file(from, O_RDONLY).get(), base::create_file(to, mode(executable)).get(), to);
}

void make_link(const std::string& path, const std::string& target) {
  base::make_folders(std::string(base::parent(path)));
  if (symlink(target.c_str(), path.c_str()) != 0) base::throw_system_error("create", path);
}

Words values_of_option(const Words& options, std::string_view name) {
  Words values;
  for (size_t i = 0; i + 1 < options.size(); i += 2) {
    if (options[i] == name) values.push_back(options[i + 1]);
  }
  return values;
}

}  // namespace

void keep_debug_folder(const TestRun& run, const Context& context) {
  engine::Engine& engine = context.engine();
  engine.publisher().list().declare(debug_folder_of(engine.graph().action(run.action)), run.test->maker());
}

project::TestLaunch launch_of(const TestRun& run, const Context& context) {
  engine::Engine& engine = context.engine();
  const engine::Action& action = engine.graph().action(run.action);
  const std::vector<engine::ActionId> producers = engine::producers_of(action);
  engine.require({producers.begin(), producers.end()});

  const std::string work = make_anew(debug_folder_of(action), run.test->maker(), engine);
  project::TestLaunch launch{action.arguments, base::join(work, action.folder), action.environment};
  base::make_folders(launch.folder);
  for (const engine::Input& input : action.inputs) {
    if (base::below(actions::output_folder, input.path)) {
      copy_input(input.content, base::join(work, input.path), engine);
    } else {
      make_link(base::join(work, input.path), engine.folders().on_disk(input.path));
    }
  }
  // For a sanitizer's symbolizer.
  if (context.toolchain.is_bundled())
    make_link(base::join(work, actions::toolchain_folder),
              engine.folders().on_disk(actions::toolchain_folder));
  sandbox::place_work_folder(launch.command, launch.environment, work);

  std::string& program = launch.command.front();
  if (!program.starts_with('/')) program = base::normal_path(base::join(launch.folder, program));
  if (base::below(work, program)) program = base::read_link(program).value_or(program);
  return launch;
}

project::TestLaunch launch_of(const actions::ListedTest& test, const ForeignProject& project) {
  if (test.command.empty()) {
    throw base::Error("CLI0001", fmt::format("the program of the test '{}' was not found", test.name),
                      "have the project's default targets make it");
  }
  const Context& context = project.context;
  const engine::Folders& folders = context.engine().folders();
  const std::string work = make_anew(project.build + "@debug", project.maker(), context.engine());
  // Meson names a source by the build folder and the way from there.
  const std::string way_out =
      base::join(project.settings.build, base::relative_to(project.build, actions::out_folder));
  const auto on_disk = [&](const std::string& given) {
    const std::string word =
        base::replace_all(given, way_out + "/", actions::in_sandbox(actions::out_folder) + "/");
    const std::string built = base::replace_all(project.on_disk(word), folders.on_disk(project.build),
                                                folders.on_disk(published_path(project, "")));
    return base::replace_all(built, folders.on_disk(sandbox::temp_folder),
                             base::join(work, sandbox::temp_folder));
  };
  project::TestLaunch launch{.folder = on_disk(values_of_option(test.options, "--folder").back())};
  for (const std::string& word : test.command) launch.command.push_back(on_disk(word));

  Words variables = project.tools.environment;
  base::append(variables,
               actions::sanitizer_environment(context.toolchain, context.profile.compile.instrumentation,
                                              std::string(sandbox::work_folder)));
  base::append(variables, values_of_option(test.options, "--set"));
  for (const std::string& variable :
       actions::test_environment(variables, values_of_option(test.options, "--modify")))
    launch.environment.push_back(on_disk(variable));
  // Only files are published, so a folder of the build that has none is missing.
  if (base::below(folders.out, launch.folder)) base::make_folders(launch.folder);
  return launch;
}

}  // namespace rules
