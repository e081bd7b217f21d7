// watch: builds, waits until something that the build looked at has changed, and builds again.
#include "cli/commands.h"
#include "cli/launch.h"
#include "cli/standard_output.h"
#include "cli/supervised.h"
#include "cli/watcher.h"
#include "engine/state.h"

namespace cli {
namespace {

struct Outcome {
  SeenPaths paths;
  std::optional<BuiltProgram> program;  // for `watch run`, after a good build
  actions::Runner runner;
  bool has_done_steps = false;
};

// Holds the project's lock for as long as it takes, and no longer.
void build_once(const std::string& root, Options& options, Console& console, Outcome& outcome) {
  // Otherwise a package above would be built.
  if (project::find_root(options.folder) != root) {
    throw base::Error("CLI0001", "'" + root + "' is no longer the package of this folder",
                      "put its manifest back, or start `tenon watch` anew");
  }
  try {
    choose_targets(options);
    if (options.request.goal == project::Goal::Run) outcome.runner = runner_for(options);
  } catch (const base::Error& error) {
    return console.diagnostic(error.diagnostic());  // the next edit may mend the toolchain
  }
  Builder builder(options, console);
  const int64_t began = base::file_clock_ns();
  const bool failed = builder.build_all() != 0;
  if (!failed && options.request.goal == project::Goal::Run) outcome.program = built_program(builder);
  outcome.has_done_steps = builder.report().has_done_steps();
  for (const actions::Platform& platform : options.targets) {
    const std::string state =
        builder.output_base().state_path(project::output_folder(options.request.profile, platform));
    // A full disk, or a target that was not reached, leaves an old one, whose changes are no news.
    const bool is_old = failed && base::stamp_of(state.c_str()).changed_ns < began;
    for (auto& [path, stamp] : engine::State::paths_in(state))
      outcome.paths.emplace_back(path, is_old ? base::stamp_of(path.c_str()) : stamp);
  }
}

SeenPaths project_files(const std::string& root) {
  SeenPaths paths;
  for (const std::string_view name : {project::manifest_name, build_file(project::BuildSystem::CMake),
                                      build_file(project::BuildSystem::Meson)}) {
    const std::string path = base::join(root, name);
    if (paths.empty() || paths.front().second.type == base::FileType::Absent)
      paths.emplace_back(path, base::stamp_of(path.c_str()));
  }
  return paths;
}

bool is_project(const SeenPaths& files) {
  return std::ranges::any_of(files,
                             [](const auto& file) { return file.second.type != base::FileType::Absent; });
}

Outcome build_and_look(const engine::Folders& folders, Options& options, Console& console) {
  Outcome outcome{project_files(folders.root)};
  const bool was_project = is_project(outcome.paths);
  try {
    build_once(folders.root, options, console, outcome);
  } catch (const base::Error& error) {
    // A build reports its own faults. No edit mends any other, but for a manifest that is away.
    if (was_project && is_project(project_files(folders.root))) throw;
    console.diagnostic(error.diagnostic());
  }
  // Other builds write to these too, and two watchers would keep each other busy.
  const std::string cache = cache::Settings::from_environment().folder;
  std::erase_if(outcome.paths, [&](const auto& seen) {
    return base::below(folders.out, seen.first) || base::below(cache, seen.first);
  });
  return outcome;
}

}  // namespace

int watch(const Options& options, Console& console) {
  Options once = options;
  const bool runs = options.command == "watch run";
  once.request.goal = runs                              ? project::Goal::Run
                      : options.command == "watch test" ? project::Goal::Test
                                                        : project::Goal::Build;
  once.watches = true;
  if (runs) runner_for(options);
  const engine::Folders folders = find_folders(options);
  std::optional<Supervised> running;
  base::Stamp started;
  while (true) {
    const Outcome outcome = build_and_look(folders, once, console);
    // Another build may have done the steps.
    const base::Stamp built = outcome.program ? base::stamp_of(outcome.program->path.c_str()) : base::Stamp();
    if (std::exchange(started, built) != built || !outcome.program || outcome.has_done_steps) running.reset();
    if (outcome.program && !running) {
      console.status("Running",
                     base::below(folders.root, outcome.program->path).value_or(outcome.program->path));
      running.emplace([&] { become(*outcome.program, outcome.runner, once, folders); }, console);
    }
    const std::string changed = wait_for_change(outcome.paths, [&] {
      if (console.is_json()) Console::emit(Console::event("watching"));
      console.status("Watching", "for changes; Ctrl-C stops", Style::Quiet);
      check_standard_output();
    });
    // The program itself may make and remove files beside the sources, so after a change to a folder's
    // listing it goes on, unless the build finds something to do.
    if (!changed.ends_with('/')) running.reset();
    if (console.is_json()) Console::emit(Console::event("change").text("path", changed));
    const std::string shown(base::below(folders.root, changed).value_or(changed));
    console.status("Changed", shown.empty() ? "./" : shown, Style::Quiet);
  }
}

}  // namespace cli
