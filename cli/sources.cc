// add, remove, update, fetch and vendor. The manifest and the lock change only when all has gone well.
#include <fmt/core.h>

#include <algorithm>

#include "actions/paths.h"
#include "base/url.h"
#include "cli/commands.h"
#include "cli/session.h"
#include "project/manifest/edit.h"
#include "project/manifest/parse.h"
#include "project/manifest/source.h"
#include "project/manifests.h"
#include "project/project.h"
#include "project/size_limits.h"

namespace cli {
namespace {

using project::Source;

struct Editing {
  Session& session;
  Console& console;
  project::Request request;  // with every feature on, so that the lock gets all that any build may need
  std::string file;          // the manifest, from the top
  std::string text;

  std::string path() const { return base::join(session.engine().root(), file); }
  project::Manifest parse(const std::string& manifest) const {
    return project::parse_manifest(manifest, file);
  }

  // As it would be with this text in the manifest, which is also where faults point.
  project::Request with_draft(std::string manifest) const {
    project::Request edited = request;
    console.set_draft(edited.draft.emplace(file, std::move(manifest)));
    return edited;
  }
};

// The folder of the member that -p names, or else of the one that the command starts in.
std::string folder_to_edit(const project::Request& request, engine::Engine& engine) {
  if (request.packages.empty()) return request.start;
  if (request.packages.size() > 1)
    throw base::Error("CLI0001", "-p is given twice, and one manifest is edited",
                      "run the command once for each");
  const project::Manifest top = project::read_root_manifest(engine, request);
  if (top.name.value == request.packages.front()) return "";
  std::vector<std::string> known;
  for (const project::Text& folder : project::member_folders(top, engine)) {
    known.push_back(project::read_member_manifest(folder.value, top, engine, request).name.value);
    if (known.back() == request.packages.front()) return folder.value;
  }
  throw base::Error("CLI0001", fmt::format("the workspace has no member '{}'", request.packages.front()),
                    project::choices_for(request.packages.front(), known, "leave out -p"));
}

// For a CMake or Meson project that has none yet.
std::string implied_manifest(const Editing& editing) {
  engine::Engine& engine = editing.session.engine();
  const project::Manifest top = project::read_root_manifest(engine, editing.request);
  const project::Manifest own =
      editing.request.start.empty()
          ? top
          : project::read_member_manifest(editing.request.start, top, engine, editing.request);
  if (!own.foreign) return {};
  return fmt::format("[package]\nname = \"{}\"\n\n[{}]\n", own.name.value,
                     own.foreign->system == project::BuildSystem::CMake ? "cmake" : "meson");
}

int in_project(const Options& options, Console& console, const std::function<bool(const Editing&)>& work) {
  Report report(console, options.command);
  const project::OutputBase output_base = open_output_base(options, console);
  engine::State state(output_base.root(), output_base.state_path(std::string(actions::out_folder)), "");
  Session session(options, output_base, state, console, report);
  const int status = session.run(false, [&] {
    project::Request request = request_in(options, output_base.root());
    request.start = folder_to_edit(request, session.engine());
    request.packages.clear();
    request.features.of_all_members = true;
    Editing editing{session, console, request, base::join(request.start, project::manifest_name)};
    const std::optional<std::string> text = base::read_file(editing.path(), project::toml_limit);
    editing.text = text ? *text : implied_manifest(editing);
    return work(editing);
  });
  if (console.is_json() || options.command == "fetch") report.summarise();
  return status;
}

// The tables that have an entry of this name.
std::vector<project::KeyPath> tables_with(const project::Manifest& manifest, const std::string& name) {
  const auto has = [&](const auto& entries) {
    return std::ranges::any_of(entries, [&](const auto& entry) { return entry.name.value == name; });
  };
  std::vector<project::KeyPath> tables;
  if (has(manifest.dependencies)) tables.push_back({"dependencies"});
  if (has(manifest.dev_dependencies)) tables.push_back({"dev-dependencies"});
  if (has(manifest.build_dependencies)) tables.push_back({"build-dependencies"});
  if (!manifest.has_package && has(manifest.workspace->dependencies))
    tables.push_back({"workspace", "dependencies"});
  if (has(manifest.trees)) tables.push_back({"native", "vendor"});
  return tables;
}

project::KeyPath table_for(const SourceOptions& given, const project::Manifest& manifest) {
  if (!manifest.has_package) {
    if (!given.vendor && !given.dev && !given.build && !given.optional) return {"workspace", "dependencies"};
    throw base::Error("CLI0001", "the top of this workspace is no package",
                      "name a member with -p, or start the command in its folder");
  }
  if (given.vendor) return {"native", "vendor"};
  return {given.dev ? "dev-dependencies" : given.build ? "build-dependencies" : "dependencies"};
}

bool has_source(const SourceOptions& given) {
  return !given.url.empty() || !given.git.empty() || !given.path.empty();
}

bool is_in_workspace_table(const std::string& name, const Editing& editing) {
  const project::Manifest top = project::read_root_manifest(editing.session.engine(), editing.request);
  return top.workspace &&
         std::ranges::any_of(top.workspace->dependencies,
                             [&](const project::Dependency& each) { return each.name.value == name; });
}

std::string list_key(std::string_view key, const std::vector<std::string>& values) {
  std::vector<std::string> quoted;
  quoted.reserve(values.size());
  for (const std::string& value : values) quoted.push_back(project::toml_string(value));
  return values.empty() ? "" : fmt::format(", {} = [{}]", key, base::join_words(quoted, ", "));
}

std::string options_key(const std::vector<std::string>& definitions) {
  std::vector<std::string> options;
  for (const std::string& definition : definitions) {
    const size_t equals = definition.find('=');
    options.push_back(project::toml_key(definition.substr(0, equals)) + " = " +
                      project::toml_string(definition.substr(equals + 1)));
  }
  return options.empty() ? "" : ", options = { " + base::join_words(options, ", ") + " }";
}

// `source` is an inline table.
std::string with_dependency_keys(std::string source, const SourceOptions& given) {
  std::string keys = given.optional ? ", optional = true" : "";
  if (given.foreign.from)
    keys += given.foreign.from == project::BuildSystem::CMake ? R"(, from = "cmake")" : R"(, from = "meson")";
  keys += list_key("features", given.features) + list_key("uses", given.uses) +
          list_key("targets", given.targets) + list_key("system", given.foreign.system);
  return source.insert(source.size() - 2, keys + options_key(given.foreign.options));
}

Source source_for(const Options& options, std::string_view folder) {
  const SourceOptions& given = options.source;
  if (!has_source(given)) {
    throw base::Error("CLI0001", "`add` needs a source", "give --git URL, --url URL or --path PATH");
  }
  Source source{.pin = given.pin, .revision = given.revision, .submodules = given.submodules};
  if (!given.subdir.empty()) source.subdir = {given.subdir};
  if (given.path.empty()) {
    source.kind = given.git.empty() ? Source::Kind::Url : Source::Kind::Git;
    source.locations = {{given.git + given.url}};
    return source;
  }
  // It was typed from the working folder, and the manifest may lie above that.
  const std::optional<std::string> real =
      base::real_path(given.path.starts_with('/') ? given.path : base::join(options.folder, given.path));
  if (!real)
    throw base::Error("PKG0002", fmt::format("there is no folder or archive '{}'", given.path),
                      "check the path");
  source.locations = {{given.path.starts_with('/') ? given.path : base::relative_to(folder, *real)}};
  return source;
}

}  // namespace

int add(const Options& options, Console& console) {
  return in_project(options, console, [&](const Editing& editing) {
    const std::string& name = options.word;
    const project::Manifest manifest = editing.parse(editing.text);
    const project::KeyPath table = table_for(options.source, manifest);
    const std::string heading = "[" + base::join_words(table, ".") + "]";
    const std::vector<project::KeyPath> taken = tables_with(manifest, name);
    if (std::ranges::find(taken, table) != taken.end()) {
      throw base::Error("CLI0001", fmt::format("{} has '{}' already", heading, name),
                        fmt::format("edit its line, or run `tenon remove {}` first", name));
    }
    actions::Registry& registry = editing.session.registry();
    const bool inherits =
        !has_source(options.source) && !options.source.vendor && is_in_workspace_table(name, editing);
    Source source = inherits ? Source() : source_for(options, base::parent(editing.path()));
    const auto entry = [&] {
      return with_dependency_keys(inherits ? "{ workspace = true }" : project::spell_source(source),
                                  options.source);
    };
    const auto edited = [&] { return project::with_entry(editing.text, table, name, entry()); };
    editing.parse(editing.with_draft(edited()).draft->text);
    if (source.kind == Source::Kind::Url) {
      const project::SourceRequest wanted{{name, options.source.vendor ? "add" : ""}, &source};
      project::Sources sources(registry, options.request.fetch);
      const base::Digest* hash =
          editing.session.evaluate(registry.engine().defer({}, [&] { return sources.hash_of(wanted); }));
      if (hash == nullptr) return false;
      source.hash = {"sha256:" + hash->hex()};
    }
    const project::Request request = editing.with_draft(edited());
    project::Project project(registry, project::read_root_manifest(registry.engine(), request), request);
    if (editing.session.evaluate(project.fetch_all({options.source.vendor ? name : ""})) == nullptr)
      return false;
    base::replace_file(editing.path(), edited());
    console.status("Added", fmt::format("{} = {} to {}", name, entry(), heading));
    return true;
  });
}

int remove(const Options& options, Console& console) {
  return in_project(options, console, [&](const Editing& editing) {
    const std::string& name = options.word;
    std::vector<project::KeyPath> tables = tables_with(editing.parse(editing.text), name);
    if (options.source.vendor || options.source.dev || options.source.build) {
      std::erase_if(tables, [&](const project::KeyPath& table) {
        return table != table_for(options.source, editing.parse(editing.text));
      });
    }
    if (tables.empty()) {
      throw base::Error(
          "CLI0001", fmt::format("the manifest has no dependency or tree '{}'", name),
          "name an entry of [dependencies], [dev-dependencies], [build-dependencies] or [native.vendor]");
    }
    const std::string edited = project::without_entry(editing.text, tables.front(), name);
    const project::Request request = editing.with_draft(edited);
    project::Project project(editing.session.registry(),
                             project::read_root_manifest(editing.session.engine(), request), request);
    const project::Packages* packages = editing.session.evaluate(project.packages());
    if (packages == nullptr) return false;
    save_lock(*packages, project.sources().lock());
    base::replace_file(editing.path(), edited);
    console.status("Removed", fmt::format("{} from [{}]", name, base::join_words(tables.front(), ".")));
    return true;
  });
}

int vendor(const Options& options, Console& console) {
  if (options.word.empty()) throw base::Error("CLI0001", "the folder's name is empty", "name a folder");
  return in_project(options, console, [&](const Editing& editing) {
    project::Project project(editing.session.registry(),
                             project::read_root_manifest(editing.session.engine(), editing.request),
                             editing.request);
    const std::vector<project::SourceArchive>* archives = editing.session.evaluate(project.fetch_archives());
    if (archives == nullptr) return false;
    const std::vector<std::string> names =
        project::fill_distdir(path_given(options, options.word), *archives);
    if (console.is_json())
      Console::emit(
          Console::event("vendor").text("folder", path_given(options, options.word)).texts("files", names));
    console.status("Vendored", fmt::format("{} in {}; build with `--offline --distdir {}`",
                                           base::counted(names.size(), "archive"), options.word,
                                           base::shell_line({options.word})));
    return true;
  });
}

int fetch(const Options& options, Console& console) {
  const auto fetch_for = [&](const Editing& editing, const actions::Platform& platform) {
    project::Request request = editing.request;
    request.platform = platform;
    if (options.command == "update") request.fetch.update = request.names;
    project::Project project(editing.session.registry(),
                             project::read_root_manifest(editing.session.engine(), request), request);
    const std::vector<project::LockChange>* moves = editing.session.evaluate(project.fetch_all());
    if (moves == nullptr) return false;
    for (const project::LockChange& move : *moves) {
      constexpr size_t short_id = 12;
      if (console.is_json())
        Console::emit(
            Console::event("update").text("name", move.name).text("from", move.from).text("to", move.to));
      console.status("Updated", fmt::format("{} {} -> {}", move.name, move.from.substr(0, short_id),
                                            move.to.substr(0, short_id)));
    }
    if (moves->empty() && request.fetch.update) console.status("Nothing", "has moved");
    return true;
  };
  int status = 0;
  for (const actions::Platform& platform : options.targets) {
    status = std::max(status, in_project(options, console, [&](const Editing& editing) {
                        return fetch_for(editing, platform);
                      }));
  }
  return status;
}

}  // namespace cli
