#include "rules/foreign/built_files.h"

#include <fmt/core.h>

#include "actions/compile/headers.h"
#include "actions/foreign/paths.h"
#include "base/filesystem.h"
#include "base/json.h"
#include "sandbox/layers.h"

namespace rules {
namespace {

using base::FileType;

struct BuiltFile {
  const Step* step = nullptr;  // null for the configure step
  engine::Produced content;
  bool executable = false;
  std::optional<base::Digest> digest;  // of what a command wrote
  std::string target;                  // of a link
};

bool is_source(std::string_view path) {
  return (actions::is_header(path) || actions::dialect_of(path) != nullptr) &&
         !base::contains(path, "/CompilerId") && !base::contains(path, "meson-private/");
}

bool is_record(const std::string& path, const ForeignProject& project) {
  constexpr std::string_view names[] = {".gitignore",
                                        ".hgignore",
                                        ".ninja_deps",
                                        ".ninja_log",
                                        "CACHEDIR.TAG",
                                        "CMakeCache.txt",
                                        "CMakeFiles",
                                        "CTestTestfile.cmake",
                                        "build.ninja",
                                        "cmake_install.cmake",
                                        "compile_commands.json",
                                        "meson-info",
                                        "meson-logs",
                                        "meson-private",
                                        "meson-uninstalled",
                                        "DartConfiguration.tcl"};
  // These are Tenon's own, in out/PROFILE/TRIPLE.
  if (path.starts_with('.')) return true;
  return std::ranges::any_of(base::split(path, "/"), [&](const std::string& name) {
    return std::ranges::count(names, name) > 0 || (!project.is_cmake() && name.ends_with(".p"));
  });
}

class BuiltFiles {
 public:
  explicit BuiltFiles(const Steps& steps) : project_(steps.project()), engine_(project_.context.engine()) {
    add_changes(steps.configured().action, nullptr);
    for (const auto& [name, library] : steps.loaded_libraries())
      all[base::join(project_.build, name)] = {.content = library, .executable = true};
  }

  void add(const Step& step) {
    if (step.role == Step::Role::Command) return add_changes(step.action, &step);
    for (const auto& [path, output] : step.files) {
      // Without a look at the result, the plan holds when the step runs again.
      const bool executable = engine_.graph().action(step.action).outputs[output].executable;
      put(base::join(project_.build, path), {&step, {step.action, output}, executable});
    }
  }

  // A step that does not come after the change always gets the old file.
  void warn_of_early_readers(const StepList& built) {
    if (rewritten_.empty()) return;
    StepList readers = built;
    for (const Step* step : built) {
      if (step->role >= Step::Role::Archive)
        std::ranges::copy_if(*step->seen, std::back_inserter(readers),
                             [](const Step* each) { return each->role == Step::Role::Object; });
    }
    for (const Step* reader : readers) {
      for (const std::string& path : engine_.paths_used_by(reader->action)) {
        const auto change = rewritten_.find(path);
        if (change == rewritten_.end()) continue;
        const Step& writer = *change->second;
        if (&writer == reader || reader->has_seen(writer) || writer.has_seen(*reader) ||
            (reader->role == Step::Role::Object && comes_after(writer, *reader)))
          continue;
        warn(fmt::format("the step for '{}' of '{}' reads '{}' as it was before the step for '{}' wrote it, "
                         "and neither comes after the other",
                         reader->label, project_.name, shown(path), writer.label),
             "have the reader depend on the writer");
        rewritten_.erase(change);
      }
    }
  }

  std::map<std::string, BuiltFile> all;  // by their paths from the project's root
  std::vector<base::Diagnostic> warnings;

 private:
  void add_changes(engine::ActionId action, const Step* step) {
    for (const cache::TreeEntry& entry : engine_.tree({action})->entries()) {
      const std::optional<std::string> target =
          entry.type == FileType::Link ? sandbox::real_target(entry) : std::nullopt;
      if (entry.type != FileType::Folder)
        all.erase(all.lower_bound(entry.path + "/"),
                  all.lower_bound(entry.path + static_cast<char>('/' + 1)));
      if (entry.type == FileType::File || target) {
        put(entry.path, {step, {action, 0, entry.path}, entry.executable, entry.digest, target.value_or("")});
      } else {
        all.erase(entry.path);
      }
    }
  }

  // A link hides its objects from later steps.
  static bool comes_after(const Step& step, const Step& object) {
    return std::ranges::any_of(*step.seen, [&](const Step* before) { return before->has_seen(object); });
  }

  std::string shown(const std::string& path) const {
    return std::string(base::below(project_.build, path)
                           .value_or(project_.context.registry.as_shown(actions::in_sandbox(path))));
  }

  void warn(std::string message, std::string help) {
    constexpr size_t most_warnings = 5;
    if (warnings.size() < most_warnings)
      warnings.push_back({.code = "BLD0016",
                          .message = std::move(message),
                          .help = std::move(help),
                          .severity = base::Severity::Warning});
  }

  void put(const std::string& path, BuiltFile file) {
    const auto [place, added] = all.try_emplace(path, file);
    const BuiltFile other = std::exchange(place->second, std::move(file));
    const BuiltFile& now = place->second;
    if (now.step == nullptr || base::contains(path, "/.git/") ||
        (!added && now.digest && other.digest == now.digest && other.target == now.target))
      return;
    if (added ? !base::below(project_.build, path) : other.step == nullptr) rewritten_[path] = now.step;
    if (added || other.step == nullptr || now.step->has_seen(*other.step) ||
        other.step->role == Step::Role::Object)
      return;
    warn(fmt::format("the steps for '{}' and '{}' of '{}' both write '{}', and neither comes after the other",
                     other.step->label, now.step->label, project_.name, shown(path)),
         "later steps get what the second wrote; have one of them depend on the other");
  }

  std::map<std::string, const Step*>
      rewritten_;  // sources and configured files, with the steps that wrote them
  const ForeignProject& project_;
  engine::Engine& engine_;
};

// A link into the build folder leads to what is published of that, and one into the sources to the user's.
std::string published_target(const ForeignProject& project, const std::string& link,
                             const std::string& target) {
  const std::string end =
      project.locate(target.starts_with('/') ? target : base::join(base::parent(link), target));
  const std::optional<std::string_view> inner = base::below(project.build, end);
  return inner                  ? base::relative_to(base::parent(link), *inner)
         : end.starts_with('/') ? end
                                : project.on_disk(actions::in_sandbox(end));
}

}  // namespace

std::string published_path(const ForeignProject& project, std::string_view inner) {
  return base::join(
      base::join(project.context.folder, project.package().is_top() ? "" : project.package().name()), inner);
}

void publish_configured_sources(const Steps& steps) {
  const ForeignProject& project = steps.project();
  engine::Engine& engine = project.context.engine();
  const auto publish = [&](const std::string& path, const engine::Input::Content& content) {
    engine.publisher().list().declare(path, project.maker());
    engine.publish(path, content);
  };
  // An editor enters the folder, to run a unit's command.
  publish(base::join(project.build, ".keep"), engine::Literal{});
  for (const auto& [path, file] : BuiltFiles(steps).all) {
    if (base::below(project.build, path) && is_source(path) && file.target.empty())
      publish(path, file.content);
  }
}

void plan_built_files(const Steps& steps, const StepList& built, bool with_binaries, Plan& plan) {
  const ForeignProject& project = steps.project();
  engine::NodeIds nodes;
  for (const Step* step : built) {
    nodes.emplace_back(step->action);
    plan.goals.push_back(step->action);
  }
  project.context.engine().require(nodes);
  BuiltFiles files(steps);
  for (const Step* step : built) files.add(*step);
  files.warn_of_early_readers(built);
  base::append(plan.notes, files.warnings);

  const std::string maker = project.maker();
  for (const auto& [path, file] : files.all) {
    const std::string inner(base::below(project.build, path).value_or(""));
    if (inner.empty()) continue;
    if (is_source(inner) && file.target.empty()) {
      if (file.step != nullptr) plan.copies[path] = {file.content, false, path, maker};
    } else if (!with_binaries || is_record(inner, project) ||
               (file.step != nullptr && file.step->role == Step::Role::Object)) {
      continue;
    } else if (file.target.empty()) {
      plan.copies[published_path(project, inner)] = {file.content, file.executable, path, maker};
    } else if (const std::string target = published_target(project, inner, file.target); !target.empty()) {
      plan.links[published_path(project, inner)] = {target, maker};
    }
  }
}

void plan_fixed_paths(Steps& steps, Plan& plan) {
  const ForeignProject& project = steps.project();
  const std::string mark = actions::in_sandbox(actions::out_folder);
  const auto defines_path = [&](const ninja::Edge& edge) {
    const std::optional<actions::ToolCall>& call = steps.call_of(edge);
    return call && std::ranges::any_of(call->arguments, [&](const std::string& word) {
             return word.starts_with("-D") && base::contains(word, mark);
           });
  };
  const auto holds_path = [&](const auto& file) {
    return is_source(file.first) && file.second.target.empty() &&
           !base::contains(file.first, "/CMakeFiles/") &&
           base::contains(project.context.engine().read(file.second.content), mark);
  };
  if (std::ranges::none_of(steps.graph().edges, defines_path) &&
      std::ranges::none_of(BuiltFiles(steps).all, holds_path))
    return;
  const std::string folder = base::join(project.context.folder, actions::fixed_paths_folder);
  for (const auto& [path, disk] : project.source_places())
    plan.links[base::join(folder, path)] = {disk, project.maker()};
  plan.links[base::join(folder, project.build)] = {
      project.context.engine().folders().on_disk(published_path(project, "")), project.maker()};
}

std::string foreign_editor_entries(Steps& steps) {
  const ForeignProject& project = steps.project();
  const Context& context = project.context;
  actions::Driver driver = project.tools.driver;
  for (const bool cxx : {false, true}) {
    actions::Driver::Language& language = driver.languages[cxx ? 1 : 0];
    language.command = {context.toolchain.compiler(cxx).ide_name};
    std::erase_if(language.first, [](const std::string& flag) { return flag.starts_with("-fdebug-"); });
  }
  driver.is_bundled = false;
  base::JsonObject start;
  start.text("directory", context.engine().folders().on_disk(project.build));
  std::string entries;
  for (const ninja::Edge& edge : steps.graph().edges) {
    const std::optional<actions::ToolCall>& call = steps.call_of(edge);
    if (!call || call->kind != actions::ToolCall::Kind::Compile || edge.inputs.size() != 1) continue;
    base::JsonArray command;
    for (const std::string& word : actions::driver_command(driver, call->is_cxx, call->arguments))
      command.text(project.on_disk(word));
    const std::string source = project.locate(edge.inputs.front()->path);
    entries.append(",\n").append(
        base::JsonObject(start)
            .array("arguments", command)
            .text("file", source.starts_with('/') ? source : project.on_disk(actions::in_sandbox(source)))
            .str());
  }
  return entries;
}

}  // namespace rules
