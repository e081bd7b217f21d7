// add, remove, update and fetch. The manifest and the lock change only when all has gone well.
#include <fmt/core.h>

#include <algorithm>

#include "actions/paths.h"
#include "base/url.h"
#include "cli/commands.h"
#include "cli/session.h"
#include "rules/lowering.h"
#include "rules/manifest/edit.h"
#include "rules/manifest/parse.h"
#include "rules/manifest/source.h"
#include "rules/size_limits.h"

namespace cli {
namespace {

using rules::Source;

struct Project {
  Session& session;
  std::string path;  // of the manifest
  std::string text;

  rules::Manifest parse(const std::string& manifest) const {
    return rules::parse_manifest(manifest, std::string(rules::manifest_name));
  }
};

int in_project(const Options& options, Console& console, const std::function<void(const Project&)>& work) {
  Report report(console, options.command);
  const rules::Workspace workspace = open_workspace(options, console);
  engine::State state(workspace.root(), workspace.state_path(std::string(actions::out_folder)), "");
  Session session(options, workspace, state, console, report);
  const int status = session.run(false, [&] {
    const std::string path = base::join(workspace.root(), rules::manifest_name);
    work({session, path, base::read_file(path, rules::toml_limit).value_or("")});
    return true;
  });
  if (console.is_json() || options.command == "fetch") report.summarise();
  return status;
}

// The tables that have an entry of this name.
std::vector<rules::KeyPath> tables_with(const rules::Manifest& manifest, const std::string& name) {
  const auto has = [&](const auto& entries) {
    return std::ranges::any_of(entries, [&](const auto& entry) { return entry.name.value == name; });
  };
  std::vector<rules::KeyPath> tables;
  if (has(manifest.dependencies)) tables.push_back({"dependencies"});
  if (has(manifest.dev_dependencies)) tables.push_back({"dev-dependencies"});
  if (has(manifest.trees)) tables.push_back({"native", "vendor"});
  return tables;
}

rules::KeyPath table_for(const SourceOptions& given) {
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
  return in_project(options, console, [&](const Project& project) {
    const std::string& name = options.word;
    const rules::KeyPath table = table_for(options.source);
    const std::string heading = "[" + base::join_words(table, ".") + "]";
    const std::vector<rules::KeyPath> taken = tables_with(project.parse(project.text), name);
    if (std::ranges::find(taken, table) != taken.end()) {
      throw base::Error("CLI0001", fmt::format("{} has '{}' already", heading, name),
                        fmt::format("edit its line, or run `tenon remove {}` first", name));
    }
    rules::Steps& steps = project.session.steps();
    Source source = source_for(options, steps.engine().root());
    const auto edited = [&] {
      return rules::with_entry(project.text, table, name, rules::spell_source(source));
    };
    // Faults point into the manifest as it would be.
    console.set_draft(edited());
    project.parse(edited());
    if (source.kind == Source::Kind::Url) {
      const rules::Want want{{name, options.source.vendor ? "add" : ""}, &source};
      source.hash = {"sha256:" + rules::Sources(steps, options.request.fetch).hash_of(want).hex()};
      console.set_draft(edited());
    }
    rules::Lowering(steps, options.request, edited()).fetch({options.source.vendor ? name : ""});
    base::replace_file(project.path, edited());
    console.status("Added", fmt::format("{} = {} to {}", name, rules::spell_source(source), heading));
  });
}

int remove(const Options& options, Console& console) {
  return in_project(options, console, [&](const Project& project) {
    const std::string& name = options.word;
    std::vector<rules::KeyPath> tables = tables_with(project.parse(project.text), name);
    if (options.source.vendor || options.source.dev) {
      std::erase_if(tables, [&](const rules::KeyPath& table) { return table != table_for(options.source); });
    }
    if (tables.empty()) {
      throw base::Error("CLI0001", fmt::format("the manifest has no dependency or tree '{}'", name),
                        "name an entry of [dependencies], [dev-dependencies] or [native.vendor]");
    }
    const std::string edited = rules::without_entry(project.text, tables.front(), name);
    console.set_draft(edited);
    rules::Sources sources(project.session.steps(), options.request.fetch);
    rules::Packages(project.session.steps(), sources, edited).save_lock();
    base::replace_file(project.path, edited);
    console.status("Removed", fmt::format("{} from [{}]", name, base::join_words(tables.front(), ".")));
  });
}

int fetch(const Options& options, Console& console) {
  const auto fetch_for = [&](const Project& project, const actions::Target& target) {
    rules::Request request = options.request;
    request.target = target;
    if (options.command == "update") request.fetch.update = request.names;
    const std::vector<rules::Move> moves = rules::Lowering(project.session.steps(), request).fetch();
    for (const rules::Move& move : moves) {
      constexpr size_t short_id = 12;
      if (console.is_json())
        Console::emit(
            Console::event("update").text("name", move.name).text("from", move.from).text("to", move.to));
      console.status("Updated", fmt::format("{} {} -> {}", move.name, move.from.substr(0, short_id),
                                            move.to.substr(0, short_id)));
    }
    if (moves.empty() && request.fetch.update) console.status("Nothing", "has moved");
  };
  int status = 0;
  for (const actions::Target& target : options.targets) {
    status = std::max(
        status, in_project(options, console, [&](const Project& project) { fetch_for(project, target); }));
  }
  return status;
}

}  // namespace cli
