#include "rules/c/include_help.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/compile/messages.h"
#include "base/filesystem.h"
#include "base/glob.h"
#include "rules/analysis.h"
#include "rules/how_to_use.h"
#include "rules/link/openmp.h"

namespace rules {
namespace {

using base::FileType;

bool is_on_disk(const std::string& path) { return base::type_of(path) != FileType::Absent; }

class Search {
 public:
  Search(const SourceInfo& info, const Context& context, actions::MissingInclude missing,
         base::Diagnostic& diagnostic)
      : info_(info), context_(context), header_(std::move(missing.header)), diagnostic_(diagnostic) {
    const std::string includer = base::normal_path(missing.includer);
    std::optional<RootedPath> nearest;
    for (const Target* library : natives()) {
      for (const auto& [name, root] : files_of(*library).roots()) {
        const std::optional<std::string_view> inner = base::below(root->path, base::parent(includer));
        const bool elsewhere =
            root->path.empty() && (includer.starts_with('/') || includer.starts_with("out/"));
        if (inner && !elsewhere && (!nearest || inner->size() < nearest->inner.size()))
          nearest = {root.get(), std::string(*inner)};
      }
    }
    if (nearest) folders_.push_back(*nearest);
    base::append(folders_, info.include_path);
  }

  void explain() {
    std::vector<std::string> searched;
    for (const RootedPath& folder : folders_) {
      const std::string shown = "'" + (folder.label().empty() ? "." : folder.label()) + "'";
      if (std::ranges::find(searched, shown) == searched.end()) searched.push_back(shown);
    }
    searched.emplace_back("the toolchain's own folders");
    diagnostic_.notes.push_back(
        fmt::format("'{}' was searched for in {}", header_, base::join_words(searched, ", ")));
    if (header_.starts_with('/')) {
      if (is_on_disk(header_)) say_outside(header_);
      return;
    }
    if (header_ == "omp.h" && context_.toolchain.is_bundled()) {
      diagnostic_.help = openmp_header_help(context_.platform);
      return;
    }
    const bool explained =
        std::ranges::any_of(folders_, [&](const RootedPath& folder) { return is_hidden_in(folder); }) ||
        is_in_unused_library() || is_off_the_path() || is_on_this_machine();
    if (!explained) {
      diagnostic_.help = fmt::format(
          "check its name, add its folder to `include` under [{}], or add the package that has it "
          "to [dependencies]",
          info_.target.table());
    }
  }

 private:
  // One for each package in the target's configuration.
  Targets natives() const {
    Targets all;
    for (const ConfiguredPackage& owner : context_.targets.configured()) {
      if (owner.is_for_build == info_.target.owner->is_for_build)
        all.push_back(&context_.targets.targets_of(owner.package(), owner.is_for_build).native());
    }
    return all;
  }

  void say(const std::string& note, const std::string& help, const std::optional<base::Span>& span = {}) {
    diagnostic_.notes.push_back(note);
    diagnostic_.help = help;
    diagnostic_.span = span;
  }

  void say_outside(const std::string& path) {
    say(fmt::format("'{}' exists, but outside the package, where no step can see it", path),
        fmt::format("name its folder under [native.vendor], as in extra = {{ path = \"{}\" }}, add "
                    "\"@extra\" to `include` "
                    "under [{}], and #include it by its name",
                    base::parent(path), info_.target.table()));
  }

  const PackageFiles& files_of(const Target& target) const {
    return target.owner == info_.target.owner ? info_.files : context_.analysis.known_files(*target.owner);
  }

  bool is_other_package(const Target& target) const { return &target.package() != &info_.target.package(); }

  const Target& owner_of(const Root* root) const {
    for (const Target* library : info_.target.visible) {
      const PackageFiles::Roots& roots = files_of(*library).roots();
      if (const auto found = roots.find(root->name); found != roots.end() && found->second.get() == root)
        return *library;
    }
    return info_.target;
  }

  void say_not_exported(const Target& library, const RootedPath& file, const RootedPath& folder) {
    const Texts& exported = library.keys.include;
    say(fmt::format("'{}' exists, but '{}' shows its dependents only its `include` folders", file.label(),
                    library.package().name()),
        fmt::format("add \"{}\" to `include` under [{}] in {}", folder.spelling(), library.table(),
                    library.package().manifest_path()),
        exported.empty() ? std::nullopt : std::optional(exported.front().span));
  }

  // It is on disk just where the compiler looked.
  bool is_hidden_in(const RootedPath& folder) {
    const std::string disk = base::join(folder.disk(), header_);
    if (!folder.root->tree || !is_on_disk(disk)) return false;
    const std::optional<base::RelativePath> inner =
        base::RelativePath::parse(base::join(folder.inner, header_));
    const engine::SourceTree::Found found =
        inner ? folder.root->tree->find(inner->str()) : engine::SourceTree::Found{.escapes = true};
    const Target& owner = owner_of(folder.root);
    if (found.escapes) {
      say_outside(base::relative_to(info_.target.package().folder, base::real_path(disk).value_or(disk)));
    } else if (found.visibility == sandbox::Visibility::Hidden) {
      const base::Diagnostic why = files_of(owner).why_hidden(found.path, inner->str());
      say(fmt::format("'{}' exists, but is not part of the package: {}",
                      RootedPath{folder.root, inner->str()}.label(), why.message),
          why.help, why.span);
    } else if (found.type == FileType::File && is_other_package(owner)) {
      say_not_exported(owner, {folder.root, found.path},
                       {folder.root, std::string(base::parent(found.path))});
    } else {
      return false;
    }
    return true;
  }

  bool is_in_unused_library() {
    for (const Target* native : natives()) {
      for (const Target* library : native->siblings->libraries) {
        const auto has_it = [&](const Text& folder) {
          const PackageFiles& files = files_of(*library);
          if (!folder.value.starts_with(".."))
            return is_on_disk(base::join(files.parse(folder).disk(), header_));
          const std::string file =
              base::normal_path(fmt::format("{}/{}/{}", files.own().disk, folder.value, header_));
          return base::below(files.own().disk, file) && is_on_disk(file);
        };
        const bool is_visible =
            library == &info_.target || std::ranges::count(info_.target.visible, library) > 0;
        if (is_visible || std::ranges::none_of(library->keys.include, has_it)) continue;
        say_how_to_use(info_.target, *library, "has it", diagnostic_);
        return true;
      }
    }
    return false;
  }

  // Somewhere in a package that it sees, but in no folder that is searched.
  bool is_off_the_path() {
    if (base::has_wildcard(header_) || !base::RelativePath::parse(header_)) return false;
    Targets owners{&info_.target};
    base::append(owners, info_.target.visible);
    for (const Target* owner : owners) {
      for (const auto& [name, root] : files_of(*owner).roots()) {
        const std::vector<base::FolderEntry> found =
            root->tree ? root->tree->glob("**/" + header_) : std::vector<base::FolderEntry>();
        if (found.empty()) continue;
        const RootedPath file{root.get(), found.front().name};
        const RootedPath folder{
            root.get(),
            std::string(base::parent(file.inner.substr(0, file.inner.size() - header_.size() + 1)))};
        if (is_other_package(*owner)) {
          say_not_exported(*owner, file, folder);
        } else {
          say(fmt::format("'{}' exists, but its folder is not searched", file.label()),
              fmt::format("add \"{}\" to `include` or `privateInclude` under [{}] in {}", folder.spelling(),
                          info_.target.table(), info_.target.package().manifest_path()));
        }
        return true;
      }
    }
    return false;
  }

  bool is_on_this_machine() {
    for (const char* folder : {"/usr/include", "/usr/include/x86_64-linux-gnu", "/usr/local/include"}) {
      if (info_.sees_host || !context_.platform.is_host() || !is_on_disk(base::join(folder, header_)))
        continue;
      say(fmt::format("this machine has '{}', but shows its files only to a package that asks for one of its "
                      "libraries",
                      base::join(folder, header_)),
          fmt::format("name the library in `libs` under [{}] in {}", info_.target.table(),
                      info_.target.package().manifest_path()));
      return true;
    }
    return false;
  }

  const SourceInfo& info_;
  const Context& context_;
  std::string header_;
  base::Diagnostic& diagnostic_;
  std::vector<RootedPath> folders_;
};

}  // namespace

void explain_missing_include(const SourceInfo& info, const Context& context, std::string_view log,
                             base::Diagnostic& diagnostic) {
  if (std::optional<actions::MissingInclude> missing = actions::missing_include(log)) {
    Search(info, context, std::move(*missing), diagnostic).explain();
  }
}

}  // namespace rules
