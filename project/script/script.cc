#include "project/script/script.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "project/manifest/features.h"
#include "project/script/context.h"
#include "project/script/manifest_checks.h"
#include "project/size_limits.h"

namespace project {
namespace {

// A module is known as PACKAGE//PATH. No package has the empty name, which stands for Tenon's own rules.
class Loader {
 public:
  Loader(const Package& package, const ScriptInputs& inputs)
      : inputs_(inputs), files_{{package.name(), &inputs.files.at(&package)}} {}

  starlark::Source load(std::string_view label, std::string_view from) {
    const size_t slashes = label.find("//");
    const std::optional<base::RelativePath> path = slashes == std::string_view::npos
                                                       ? std::nullopt
                                                       : base::RelativePath::parse(label.substr(slashes + 2));
    if (!path || (slashes > 0 && !label.starts_with('@'))) {
      throw base::Error("BLD0002", fmt::format("cannot load '{}'", label),
                        R"(write "//file.star", "@dependency//file.star" or "@tenon//file.star")");
    }
    const std::string_view own = from.substr(0, from.find("//"));
    const std::string_view name = slashes == 0 ? own : label.substr(1, slashes - 1);
    if (name.empty() || (slashes > 0 && name == "tenon")) return standard(path->str());
    return read(name == own ? *files_.find(own)->second : dependency(own, name), path->str());
  }

  starlark::Source read(const PackageFiles& files, const std::string& path) const {
    const RootedPath file = files.file({"./" + path});
    script_limit.check(file.label(), base::stamp_at(AT_FDCWD, file.disk().c_str(), true).size);
    return {files.package().name() + "//" + path, file.label(), read_text(inputs_.registry.engine(), file)};
  }

 private:
  starlark::Source standard(const std::string& path) const {
    engine::Reads& reads = inputs_.registry.engine().reads();
    const std::string file = base::join(standard_rules_folder(), path);
    if (std::optional<std::string> text = reads.text(file)) return {"//" + path, file, std::move(*text)};
    std::vector<std::string> names;
    for (const base::FolderEntry& entry : reads.list(standard_rules_folder())) names.push_back(entry.name);
    throw base::Error("BLD0002", fmt::format("Tenon has no rules '{}'", path),
                      "load one of: " + base::join_words(names, ", "));
  }

  const PackageFiles& dependency(std::string_view own, std::string_view name) {
    const auto from = files_.find(own);
    const Package* named = from == files_.end() ? nullptr : direct_dependency(from->second->package(), name);
    if (named != nullptr) return *(files_[std::string(name)] = &inputs_.files.at(named));
    throw base::Error("BLD0002", fmt::format("'{}' is not among the [dependencies] of '{}'", name, own),
                      "add it there to load its files");
  }

  const ScriptInputs& inputs_;
  std::map<std::string, const PackageFiles*, std::less<>> files_;
};

}  // namespace

bool has_script(const PackageFiles& files) {
  return files.own().tree->find(script_name).type == base::FileType::File;
}

void require_trust(const Package& root, const PackageList& with_scripts) {
  std::vector<std::string> names = values_of(root.manifest.trusted);
  const size_t trusted = names.size();
  std::vector<std::string> files;
  for (const Package* package : with_scripts) {
    if (!package->manifest.has_package) {
      throw base::Error("PKG0002",
                        fmt::format("{} at the top of the workspace belongs to no package", script_name),
                        "move it to a member, or add a [package] to the top manifest",
                        base::Span{std::string(script_name), 1, 1});
    }
    if (package->is_member || std::ranges::find(names, package->name()) != names.end()) continue;
    names.push_back(package->name());
    files.push_back(base::join(package->shown, script_name));
  }
  if (files.empty()) return;
  base::Diagnostic refusal{
      "PKG0012", fmt::format("the package '{}' has a build script that you have not trusted", names[trusted]),
      fmt::format("read {}; then put build-scripts = [\"{}\"] under [trust] in {}",
                  base::join_words(files, " and "), base::join_words(names, "\", \""), manifest_name)};
  for (const Dependency* dependency : dependencies_in(root.manifest)) {
    if (dependency->name.value == names[trusted]) refusal.span = dependency->name.span;
  }
  throw base::Error(refusal);
}

ConfiguredPackage run_script(ConfiguredPackage package, const ScriptInputs& inputs) {
  Loader loader(package.files.package(), inputs);
  starlark::Interpreter star(
      {.print = inputs.print,
       .load = [&](std::string_view label, std::string_view from) { return loader.load(label, from); }});
  ScriptContext context(package, inputs);
  const starlark::Value ctx = context.value(star);
  if (has_script(package.files)) {
    const starlark::Source source = loader.read(package.files, std::string(script_name));
    const std::optional<starlark::Value> build = star.evaluate(source).field("build");
    if (!build || !build->is_callable()) {
      throw base::Error("BLD0002", fmt::format("{} has no function `build`", source.file),
                        "start it with `def build(ctx):`", base::Span{source.file, 1, 1});
    }
    star.call(*build, {ctx});
  }
  if (has_checks(package))
    declare_checks(package, star, star.evaluate(loader.load("@tenon//checks.star", "")), ctx);
  return package;
}

}  // namespace project
