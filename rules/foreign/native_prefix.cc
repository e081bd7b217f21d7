#include "rules/foreign/native_prefix.h"

#include <fmt/core.h>

#include <ranges>

#include "actions/foreign/paths.h"
#include "actions/toolchain/openmp.h"
#include "project/outputs/install.h"
#include "project/outputs/output_names.h"
#include "rules/analysis.h"
#include "rules/link/link.h"
#include "rules/link/program.h"

namespace rules {
namespace {

class NativePrefix {
 public:
  NativePrefix(const Target& native, const Context& context)
      : native_(native), context_(context), analysis_(context.analysis) {
    provided_.prefix = prefix_folder(native, context);
  }

  Provided make() && {
    std::vector<project::InstalledLibrary> libraries;
    // For FetchContent, which adds a folder to the project.
    std::string script = fmt::format("include(lib/cmake/{0}/{0}Config.cmake)\n", package());
    for (const Target* library : native_.siblings->main_libraries()) {
      libraries.push_back({library->name.value, package(), native_.package().manifest.installed_version(),
                           form_of(*library)});
      script += fmt::format(
          "set_target_properties({0}::{1} {2} PROPERTIES IMPORTED_GLOBAL ON)\nadd_library({1} ALIAS "
          "{0}::{1})\n",
          package(), library->name.value, library->name.value == package() ? package() + "::static" : "");
    }
    for (auto& [path, text] : project::package_files(libraries))
      layers_.push_back({path, engine::Literal{std::move(text)}});
    layers_.push_back({"CMakeLists.txt", engine::Literal{script}});
    layers_.push_back({"include", engine::Layer::Folder{}});
    for (const Target* program :
         native_.owner->is_for_build ? native_.siblings->programs_of(ProgramKind::Bin) : Targets())
      add_program(*program);
    base::append(provided_.whole, provided_.headers);
    provided_.whole.push_back({provided_.prefix, engine::LayeredTree{.layers = std::move(layers_)}});
    return std::move(provided_);
  }

 private:
  const std::string& package() const { return native_.package().name(); }

  std::string add_file(const std::string& path, const engine::Input::Content& content) {
    layers_.push_back({path, std::get<engine::Produced>(content)});
    return project::prefix_mark + path;
  }

  void add_program(const Target& program) {
    const Linked& linked = analysis_.program(program).get();
    add_file("bin/" + file_of(program), linked.binary.content);
    for (const Neighbour& neighbour : neighbours_of(linked, context_)) {
      if (std::holds_alternative<engine::Produced>(neighbour.copy.content))
        add_file("bin/" + neighbour.name, neighbour.copy.content);
    }
  }

  void add_headers(const Target& library, project::InstalledForm& form) {
    for (const Target* exposed : project::with_exported({&library})) {
      const CompileInfo& info = analysis_.compile_info(*exposed).get();
      base::append(form.defines, info.defines);
      base::append(provided_.headers, info.mounts);
      for (const RootedPath& folder : info.include_folders) {
        if (!folder.root->tree || folder.root->tree->find(folder.inner).type == base::FileType::Folder)
          form.include_folders.push_back(actions::in_sandbox(folder.path()));
      }
    }
    base::append_new(provided_.include_folders, form.include_folders);
  }

  // Even a shared library is given as its objects, since only the link of a Tenon target can put one beside a
  // binary.
  project::InstalledForm form_of(const Target& library) {
    project::InstalledForm form{.file = fmt::format("lib/lib{}.a", library.name.value)};
    add_headers(library, form);
    engine::NodeIds nodes;
    const Targets order = project::link_order({&library});
    for (const Target* part : order) nodes.push_back(analysis_.link_info(*part).node());
    context_.engine().require(nodes);

    layers_.push_back({form.file, engine::Literal{"!<arch>\n"}});
    LinkParts parts;
    for (const Target* target : order | std::views::reverse) {
      const LinkInfo& part = **parts.insert(parts.begin(), analysis_.link_info(*target).get());
      if (part.archive && target == &library) {
        add_file(form.file, part.archive->content);
      } else if (part.archive) {
        form.link_args.push_back(add_file("needs/" + target->object_folder() + ".a", part.archive->content));
      }
      for (const engine::Input& archive : part.searched_archives)
        form.link_args.push_back(add_file("needs/" + archive.path, archive.content));
      for (const RootedPath& archive : part.prebuilt.archives) {
        PackageFiles::mount(archive, provided_.whole);
        form.link_args.push_back(actions::in_sandbox(archive.path()));
      }
    }
    actions::LinkLine needs;
    add_link_needs(parts, needs, context_);
    base::append(form.link_args, needs.library_flags);
    if (actions::asks_for_openmp(needs.flags)) form.link_args.emplace_back("-fopenmp");
    if (needs.has_cxx) form.link_args.emplace_back("-lstdc++");
    return form;
  }

  const Target& native_;
  const Context& context_;
  Analysis& analysis_;
  Provided provided_;
  Layers layers_;
};

}  // namespace

Provided provide_native(const Target& native, const Context& context) {
  return NativePrefix(native, context).make();
}

}  // namespace rules
