#include "rules/search_folders.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/glob.h"
#include "project/flags.h"

namespace rules {
namespace {

using actions::FlagsOf;
using base::FileType;

class Check {
 public:
  Check(const SourceInfo& info, const Context& context)
      : info_(info), files_(info.files), context_(context) {}

  void keys(const Native& native) {
    for (const Texts* folders : {&native.include, &native.private_include}) {
      for (const Text& text : *folders) folder(text);
    }
    for (const auto& [list, tool] : flag_lists(native)) flags(*list, tool);
  }

  void flags(const Texts& list, FlagsOf tool) {
    for (const project::PathInFlag& path : resolve_flags(files_, list, tool, context_.engine()).paths) {
      if (!path.found.is_folder() || base::has_wildcard(path.text.value)) continue;
      if (!path.place) {
        machine_folder(path.text, tool);
      } else if (const RootedPath& place = *path.place;
                 place.root->tree && place.root->tree->find(place.inner).type != FileType::File) {
        folder({place.spelling(), path.text.span});  // a file may be one of clang's header maps
      }
    }
  }

  std::vector<base::Diagnostic> warnings;

 private:
  void warn(const Text& text, const std::string& help) {
    warnings.push_back({.code = "PKG0016",
                        .message = fmt::format("there is no folder '{}' to search", text.value),
                        .help = help,
                        .span = text.span,
                        .severity = base::Severity::Warning});
  }

  void folder(const Text& text) {
    const RootedPath place = files_.include_folder(text);
    if (!place.root->tree) return;
    const engine::SourceTree::Found found = place.root->tree->find(place.inner);
    if (found.type == FileType::Folder) return require_readable(place, text);
    // What Windows and macOS would take it for.
    RootedPath meant{place.root, ""};
    bool differs_in_letters = false;
    for (const std::string& name : base::split(place.inner, "/\\")) {
      require_readable(meant, text);
      const std::vector<std::string> names = folders_in(meant);
      const auto same = [&](const std::string& other) {
        return base::lower_case(other) == base::lower_case(name);
      };
      auto alike = std::ranges::find(names, name);
      if (alike == names.end()) alike = std::ranges::find_if(names, same);
      const std::optional<std::string> nearest = alike != names.end() ? *alike : base::nearest(name, names);
      if (!nearest) return warn(text, "make the folder, or take it out of the manifest");
      differs_in_letters |= alike == names.end();
      meant.inner = base::join(meant.inner, *nearest);
    }
    if (differs_in_letters) return warn(text, fmt::format("did you mean \"{}\"?", meant.spelling()));
    throw base::Error(
        "PKG0002", fmt::format("'{}' is not how the folder '{}' is spelt", text.value, meant.spelling()),
        fmt::format("write \"{}\": case matters, and `/` separates folders", meant.spelling()), text.span);
  }

  static std::vector<std::string> folders_in(const RootedPath& folder) {
    std::vector<std::string> names;
    for (const base::FolderEntry& entry : folder.root->tree->list(folder.inner)) {
      if (entry.type != FileType::File &&
          folder.root->tree->find(base::join(folder.inner, entry.name)).type == FileType::Folder)
        names.push_back(entry.name);
    }
    return names;
  }

  void machine_folder(const Text& text, FlagsOf tool) {
    engine::Engine& engine = context_.engine();
    if (base::below(sandbox::work_folder, text.value)) return;
    const std::optional<std::string> real = engine.reads().real_path(text.value);
    if (!real) return warn(text, "install what belongs there, or take it out of the manifest");
    if (!engine.has_sandbox()) return;
    // A link sees this machine if any of its parts does, and the compilers of D and Pascal always do.
    const engine::ViewSpec mounts = tool == FlagsOf::Compile
                                        ? context_.toolchain.mounts(info_.sees_host, info_.system.folders)
                                        : context_.host.system(info_.system.folders);
    const auto shows_it = [&](const engine::ViewMount& mount) {
      return std::holds_alternative<engine::LocalTree>(mount.source) && mount.path.starts_with('/') &&
             (base::below(mount.path, *real) || base::below(*real, mount.path));
    };
    if (std::ranges::any_of(mounts, shows_it)) return;
    std::string help = fmt::format(
        "name it under [native.vendor], as in extra = {{ path = \"{}\" }}, and write \"@extra\" in its place",
        text.value);
    if (const auto inside = base::below(info_.target.package().folder, *real)) {
      help = fmt::format("write it from the manifest's folder, as \"{}\"", inside->empty() ? "." : *inside);
    } else if (actions::is_system_folder(*real)) {
      help =
          "name its library in `libs` or `pkgConfig`, which shows this machine's headers to a build for it";
    }
    throw base::Error("PKG0002",
                      fmt::format("'{}' is a folder of this machine that no step can see", text.value), help,
                      text.span);
  }

  const SourceInfo& info_;
  const PackageFiles& files_;
  const Context& context_;
};

}  // namespace

std::vector<base::Diagnostic> check_search_folders(const SourceInfo& info, const Context& context) {
  Check check(info, context);
  check.keys(info.target.keys);
  if (&info.target == &context.targets.top()) {
    for (const Texts* flags : context.profile.compile_flag_lists()) check.flags(*flags, FlagsOf::Compile);
    check.flags(context.profile.link_flags, FlagsOf::Link);
  }
  // Nobody here can mend a fetched package, and git keeps no empty folder.
  if (info.target.package().is_fetched()) return {};
  return std::move(check.warnings);
}

}  // namespace rules
