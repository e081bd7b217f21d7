#include "rules/include_help.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "actions/compile/messages.h"
#include "base/glob.h"

namespace rules {
namespace {

using base::FileType;

std::string manifest_of(const Package& package) { return base::join(package.shown, manifest_name); }

bool is_on_disk(const std::string& path) { return base::type_of(path) != FileType::Absent; }

class Search {
 public:
  Search(const Component& component, const Context& context, actions::MissingInclude missing,
         base::Diagnostic& diagnostic)
      : component_(component),
        context_(context),
        header_(std::move(missing.header)),
        diagnostic_(diagnostic) {
    const std::string includer = std::filesystem::path(missing.includer).lexically_normal().string();
    for (const auto& [package, library] : context.libraries) {
      for (const auto& [name, root] : library.files->roots()) {
        const std::optional<std::string_view> inner = base::below(root.path, base::parent(includer));
        const bool elsewhere =
            root.path.empty() && (includer.starts_with('/') || includer.starts_with("out/"));
        if (inner && !elsewhere) folders_.push_back({&root, std::string(*inner)});
      }
    }
    base::append(folders_, component.include_path);
  }

  void explain() {
    std::vector<std::string> searched;
    for (const Place& folder : folders_) {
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
    const bool explained =
        std::ranges::any_of(folders_, [&](const Place& folder) { return is_hidden_in(folder); }) ||
        is_in_unnamed_package() || is_off_the_path() || is_on_this_machine();
    if (!explained) {
      diagnostic_.help = fmt::format(
          "check its name, add its folder to `include` under [{}], or add the package that has it "
          "to [dependencies]",
          component_.table());
    }
  }

 private:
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
                    base::parent(path), component_.table()));
  }

  const Component& owner_of(const Root* root) const {
    for (const auto& [package, library] : context_.libraries) {
      if (const auto found = library.files->roots().find(root->name);
          found != library.files->roots().end() && &found->second == root) {
        return library;
      }
    }
    return component_;
  }

  void say_not_exported(const Component& library, const Place& file, const Place& folder) {
    const Texts& exported = library.native.include;
    say(fmt::format("'{}' exists, but '{}' shows its dependents only its `include` folders", file.label(),
                    library.package().name()),
        fmt::format("add \"{}\" to `include` under [native] in {}", folder.spelling(),
                    manifest_of(library.package())),
        exported.empty() ? std::nullopt : std::optional(exported.front().span));
  }

  // It is on disk just where the compiler looked.
  bool is_hidden_in(const Place& folder) {
    const std::string disk = base::join(folder.disk(), header_);
    if (!folder.root->tree || !is_on_disk(disk)) return false;
    const std::optional<base::RelativePath> inner =
        base::RelativePath::parse(base::join(folder.inner, header_));
    const engine::SourceTree::Found found =
        inner ? folder.root->tree->find(inner->str()) : engine::SourceTree::Found{.escapes = true};
    const Component& owner = owner_of(folder.root);
    if (found.escapes) {
      say_outside(base::relative_to(component_.package().folder, base::real_path(disk).value_or(disk)));
    } else if (found.visibility == sandbox::Visibility::Hidden) {
      const base::Diagnostic why = owner.files->why_hidden(found.path, inner->str());
      say(fmt::format("'{}' exists, but is not part of the package: {}",
                      Place{folder.root, inner->str()}.label(), why.message),
          why.help, why.span);
    } else if (found.type == FileType::File && owner.files != component_.files) {
      say_not_exported(owner, {folder.root, found.path},
                       {folder.root, std::string(base::parent(found.path))});
    } else {
      return false;
    }
    return true;
  }

  bool is_visible(const Component& library) const {
    return &library == &component_ ||
           std::ranges::find(component_.visible, &library) != component_.visible.end();
  }

  bool is_in_unnamed_package() {
    const Package& own = component_.package();
    for (const auto& [package, library] : context_.libraries) {
      const auto has_it = [&, files = library.files](const Text& folder) {
        return is_on_disk(base::join(files->parse(folder).disk(), header_));
      };
      if (is_visible(library) || std::ranges::none_of(library.native.include, has_it)) continue;
      say(fmt::format("the package '{}' has it, but is not among the [dependencies] of '{}'", package->name(),
                      own.name()),
          fmt::format("add {} = {{ path = \"{}\" }} under [dependencies] in {}, or set `public = true` on it "
                      "in the package between",
                      package->name(), base::relative_to(own.folder, package->folder), manifest_of(own)));
      return true;
    }
    return false;
  }

  // Somewhere in a package that it sees, but in no folder that is searched.
  bool is_off_the_path() {
    if (base::has_wildcard(header_) || !base::RelativePath::parse(header_)) return false;
    std::vector<const Component*> owners{&component_};
    base::append(owners, component_.visible);
    for (const Component* owner : owners) {
      for (const auto& [name, root] : owner->files->roots()) {
        const std::vector<base::FolderEntry> found =
            root.tree ? root.tree->glob("**/" + header_) : std::vector<base::FolderEntry>();
        if (found.empty()) continue;
        const Place file{&root, found.front().name};
        const Place folder{
            &root, std::string(base::parent(file.inner.substr(0, file.inner.size() - header_.size() + 1)))};
        if (owner->files != component_.files) {
          say_not_exported(*owner, file, folder);
        } else {
          say(fmt::format("'{}' exists, but its folder is not searched", file.label()),
              fmt::format("add \"{}\" to `include` or `privateInclude` under [{}] in {}", folder.spelling(),
                          component_.table(), manifest_of(component_.package())));
        }
        return true;
      }
    }
    return false;
  }

  bool is_on_this_machine() {
    for (const char* folder : {"/usr/include", "/usr/include/x86_64-linux-gnu", "/usr/local/include"}) {
      if (component_.sees_host || !context_.target.is_host() || !is_on_disk(base::join(folder, header_)))
        continue;
      say(fmt::format("this machine has '{}', but shows its files only to a package that asks for one of its "
                      "libraries",
                      base::join(folder, header_)),
          fmt::format("name the library in `libs` under [{}] in {}", component_.table(),
                      manifest_of(component_.package())));
      return true;
    }
    return false;
  }

  const Component& component_;
  const Context& context_;
  std::string header_;
  base::Diagnostic& diagnostic_;
  std::vector<Place> folders_;
};

}  // namespace

void explain_missing_include(const Component& component, const Context& context, std::string_view log,
                             base::Diagnostic& diagnostic) {
  if (std::optional<actions::MissingInclude> missing = actions::missing_include(log)) {
    Search(component, context, std::move(*missing), diagnostic).explain();
  }
}

}  // namespace rules
