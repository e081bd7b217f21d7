// add, remove, update and fetch. The manifest and the lock change only when all has gone well.
#include <fmt/core.h>

#include <algorithm>

#include "actions/paths.h"
#include "base/url.h"
#include "cli/commands.h"
#include "cli/session.h"
#include "project/manifest/edit.h"
#include "project/manifest/parse.h"
#include "project/manifest/source.h"
#include "project/project.h"
#include "project/size_limits.h"

namespace cli {
namespace {

using project::Source;

struct Editing {
  Session& session;
  std::string path;  // of the manifest
  std::string text;

  project::Manifest parse(const std::string& manifest) const {
    return project::parse_manifest(manifest, std::string(project::manifest_name));
  }
};

int in_project(const Options& options, Console& console, const std::function<bool(const Editing&)>& work) {
  Report report(console, options.command);
  const project::OutputBase output_base = open_output_base(options, console);
  engine::State state(output_base.root(), output_base.state_path(std::string(actions::out_folder)), "");
  Session session(options, output_base, state, console, report);
  const int status = session.run(false, [&] {
    const std::string path = base::join(output_base.root(), project::manifest_name);
    return work({session, path, base::read_file(path, project::toml_limit).value_or("")});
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
  if (has(manifest.trees)) tables.push_back({"native", "vendor"});
  return tables;
}

project::KeyPath table_for(const SourceOptions& given) {
  if (given.vendor) return {"native", "vendor"};
  return {given.dev ? "dev-dependencies" : "dependencies"};
}

Source source_for(const Options& options, const std::string& root) {
  const SourceOptions& given = options.source;
  if (given.url.empty() && given.git.empty() && given.path.empty()) {
    throw base::Error("CLI0001", "`add` needs a source", "give --git URL, --url URL or --path PATH");
  }
  Source source{.pin = given.pin, .revision = given.revision, .submodules = given.submodules};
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
  source.locations = {{given.path.starts_with('/') ? given.path : base::relative_to(root, *real)}};
  return source;
}

}  // namespace

int add(const Options& options, Console& console) {
  return in_project(options, console, [&](const Editing& editing) {
    const std::string& name = options.word;
    const project::KeyPath table = table_for(options.source);
    const std::string heading = "[" + base::join_words(table, ".") + "]";
    const std::vector<project::KeyPath> taken = tables_with(editing.parse(editing.text), name);
    if (std::ranges::find(taken, table) != taken.end()) {
      throw base::Error("CLI0001", fmt::format("{} has '{}' already", heading, name),
                        fmt::format("edit its line, or run `tenon remove {}` first", name));
    }
    actions::Registry& registry = editing.session.registry();
    Source source = source_for(options, registry.engine().root());
    const auto edited = [&] {
      return project::with_entry(editing.text, table, name, project::spell_source(source));
    };
    // Faults point into the manifest as it would be.
    console.set_draft(edited());
    editing.parse(edited());
    if (source.kind == Source::Kind::Url) {
      const project::SourceRequest wanted{{name, options.source.vendor ? "add" : ""}, &source};
      project::Sources sources(registry, options.request.fetch);
      const base::Digest* hash =
          editing.session.evaluate(registry.engine().defer({}, [&] { return sources.hash_of(wanted); }));
      if (hash == nullptr) return false;
      source.hash = {"sha256:" + hash->hex()};
      console.set_draft(edited());
    }
    project::Project project(registry, editing.parse(edited()), options.request);
    if (editing.session.evaluate(project.fetch_all({options.source.vendor ? name : ""})) == nullptr)
      return false;
    base::replace_file(editing.path, edited());
    console.status("Added", fmt::format("{} = {} to {}", name, project::spell_source(source), heading));
    return true;
  });
}

int remove(const Options& options, Console& console) {
  return in_project(options, console, [&](const Editing& editing) {
    const std::string& name = options.word;
    std::vector<project::KeyPath> tables = tables_with(editing.parse(editing.text), name);
    if (options.source.vendor || options.source.dev) {
      std::erase_if(tables,
                    [&](const project::KeyPath& table) { return table != table_for(options.source); });
    }
    if (tables.empty()) {
      throw base::Error("CLI0001", fmt::format("the manifest has no dependency or tree '{}'", name),
                        "name an entry of [dependencies], [dev-dependencies] or [native.vendor]");
    }
    const std::string edited = project::without_entry(editing.text, tables.front(), name);
    console.set_draft(edited);
    project::Project project(editing.session.registry(), editing.parse(edited), options.request);
    const project::Packages* packages = editing.session.evaluate(project.packages());
    if (packages == nullptr) return false;
    save_lock(*packages, project.sources().lock());
    base::replace_file(editing.path, edited);
    console.status("Removed", fmt::format("{} from [{}]", name, base::join_words(tables.front(), ".")));
    return true;
  });
}

int fetch(const Options& options, Console& console) {
  const auto fetch_for = [&](const Editing& editing, const actions::Platform& target) {
    project::Request request = options.request;
    request.platform = target;
    if (options.command == "update") request.fetch.update = request.names;
    project::Project project(editing.session.registry(),
                             project::read_root_manifest(editing.session.engine()), request);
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
  for (const actions::Platform& target : options.targets) {
    status = std::max(status, in_project(options, console,
                                         [&](const Editing& editing) { return fetch_for(editing, target); }));
  }
  return status;
}

}  // namespace cli
