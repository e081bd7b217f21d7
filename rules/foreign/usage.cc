#include "rules/foreign/usage.h"

#include <fmt/core.h>

#include "actions/foreign/cmake_files.h"
#include "actions/foreign/paths.h"
#include "actions/kinds.h"
#include "actions/toolchain/openmp.h"
#include "project/manifest/parse.h"
#include "rules/analysis.h"
#include "rules/foreign/analysis.h"

namespace rules {
namespace {

using actions::Words;

// A target of a CMake package, a .pc file, or a library's file.
struct Offer {
  std::string name;
  bool is_shared = false;
  std::string file;  // in the prefix, that has it
};

struct Flags {
  Words compile;
  Words link;
};

std::string_view short_name(std::string_view name) { return name.substr(name.rfind(':') + 1); }

std::vector<Offer> main_offers(std::vector<Offer> offers, const Configured& configured) {
  std::ranges::stable_sort(offers, {},
                           [](const Offer& offer) { return std::pair(offer.is_shared, offer.name.size()); });
  const std::string& first = offers.front().name;
  for (const std::string& name : {configured.project.package().name(), configured.name,
                                  first.substr(0, base::contains(first, "::") ? first.find(':') : 0)}) {
    const auto is_it = [&](const Offer& offer) {
      return !name.empty() && plain_library_name(offer.name) == plain_library_name(name);
    };
    if (const auto found = std::ranges::find_if(offers, is_it); found != offers.end()) return {*found};
  }
  // A link takes only what it needs of them.
  if (!offers.front().is_shared) std::erase_if(offers, std::mem_fn(&Offer::is_shared));
  return offers;
}

std::vector<Offer> chosen_offers(const std::vector<Offer>& offers, const Configured& configured) {
  const Texts& asked = configured.project.keys.keys.targets;
  if (asked.empty()) return main_offers(offers, configured);
  std::vector<Offer> chosen;
  Words known;
  for (const Offer& offer : offers) base::append_new(known, Words{offer.name});
  for (const Text& name : asked) {
    auto found = std::ranges::find(offers, name.value, &Offer::name);
    if (found == offers.end())
      found = std::ranges::find_if(
          offers, [&](const Offer& offer) { return short_name(offer.name) == short_name(name.value); });
    if (found == offers.end()) {
      throw base::Error("BLD0015",
                        fmt::format("the project '{}' installs no library '{}'",
                                    configured.project.package().name(), name.value),
                        project::choices_for(name.value, known, ""), name.span);
    }
    chosen.push_back(*found);
  }
  return chosen;
}

class UsageReader {
 public:
  UsageReader(const Installed& installed, Steps& steps)
      : installed_(installed),
        configured_(steps.configured()),
        project_(steps.project()),
        engine_(project_.context.engine()),
        usage_{project_.context.analysis.trees(*project_.target.owner)
                   .get()
                   .with_open_root(
                       {"=prefix", project_.prefix, project_.prefix,
                        engine_.folders().on_disk(project_.prefix), installed.tree, !project_.is_member()},
                       engine_)},
        prefix_(*usage_.files.roots().at("=prefix")) {}

  Usage read() && {
    std::vector<Offer> targets;
    std::vector<Offer> modules;
    std::vector<Offer> files;
    for (const auto& [path, text] : installed_.descriptions) {
      const std::string_view name = base::basename(path);
      if (name.ends_with(".pc"))
        modules.push_back({std::string(name.substr(0, name.size() - 3)), false, path});
      if (!name.ends_with(".cmake") || !package_beside(path)) continue;
      for (const actions::ExportedLibrary& library : actions::read_exported_libraries(text))
        targets.push_back({library.name, library.is_shared, path});
    }
    for (const auto& [path, node] : installed_.binaries) {
      const std::string_view name = base::basename(path);
      if (name.starts_with("lib") && !name.ends_with(".dll"))
        files.push_back({std::string(name.substr(3, name.find('.') - 3)),
                         !name.ends_with(".a") || name.ends_with(".dll.a"), path});
    }
    const Flags flags = !targets.empty()   ? ask_cmake(choose(targets))
                        : !modules.empty() ? ask_pkg_config(choose(modules))
                                           : Flags();
    add_compile_flags(flags.compile);
    add_link_flags(flags.link);
    if (usage_.include_folders.empty() && prefix_.tree->find("include").type == base::FileType::Folder)
      usage_.include_folders.push_back({&prefix_, "include"});
    // A .pc file may be for another platform's names.
    if (targets.empty() && usage_.libraries.empty() && !files.empty() &&
        (modules.empty() || lacks_library_)) {
      for (const Offer& offer : modules.empty() ? choose(files) : main_offers(files, configured_))
        usage_.libraries.push_back({&project_.target, offer.file});
    }
    if (usage_.include_folders.empty() && usage_.libraries.empty() && !project_.is_member()) {
      throw base::Error(
          "BLD0015",
          fmt::format("the project '{}' installs no header and no library", project_.package().name()),
          "turn on its option for that with `options`; a program goes under [build-dependencies]",
          project_.package().named->location().span);
    }
    return std::move(usage_);
  }

 private:
  std::vector<Offer> choose(const std::vector<Offer>& offers) {
    std::vector<Offer> chosen = chosen_offers(offers, configured_);
    for (const Offer& offer : offers) {
      if (!offer.is_shared && std::ranges::count(chosen, offer.name, &Offer::name) == 0)
        base::append_new(usage_.other_targets, Words{offer.name});
    }
    return chosen;
  }

  // The name of the CMake package whose file lies in the same folder.
  std::optional<std::string> package_beside(const std::string& file) const {
    for (const auto& [path, text] : installed_.descriptions) {
      if (base::parent(path) != base::parent(file)) continue;
      const std::string_view name = base::basename(path);
      for (const std::string_view ending : {"Config.cmake", "-config.cmake"}) {
        if (name.ends_with(ending)) return std::string(name.substr(0, name.size() - ending.size()));
      }
    }
    return std::nullopt;
  }

  std::shared_ptr<const engine::ViewSpec> view(const Layers& inputs) const {
    engine::ViewSpec mounts = *project_.view(ForeignProject::Use::Command, {}, inputs);
    mounts.push_back({project_.prefix, installed_.tree});
    return std::make_shared<const engine::ViewSpec>(std::move(mounts));
  }

  Flags ask_cmake(const std::vector<Offer>& offers) const {
    actions::Options packages;
    Words names;
    Words linked;
    for (const Offer& offer : offers) {
      packages[*package_beside(offer.file)] =
          actions::in_sandbox(base::join(project_.prefix, base::parent(offer.file)));
      base::append_new(names, Words{offer.name});
      base::append_new(linked, actions::read_linked_targets(installed_.descriptions.at(offer.file)));
    }
    actions::ConfigureSettings settings = project_.settings;
    settings.source = actions::input_in_sandbox(actions::consumer_name);
    settings.options.clear();
    settings.prefixes.push_back(actions::in_sandbox(project_.prefix));
    Words arguments{project_.program("cmake")};
    base::append(arguments, actions::cmake_arguments(settings, project_.program("ninja")));
    engine::Action action = project_.command(
        std::move(arguments),
        view(actions::consumer_project(std::string(actions::consumer_name), packages, names, linked)));
    action.name = "use " + project_.prefix;
    action.policy.ignores_sizes = true;
    const ninja::Graph graph = read_build_graph(add_configure(std::move(action), project_, true), project_);

    Flags flags;
    for (const ninja::Edge& edge : graph.edges) {
      const std::optional<actions::ToolCall> call =
          actions::read_tool_call({settings.build, graph.variable(edge, "command"),
                                   graph.variable(edge, "rspfile"), graph.variable(edge, "rspfile_content")});
      if (!call || !base::contains(call->output, actions::consumer_name) ||
          (call->kind == actions::ToolCall::Kind::Compile && !base::contains(call->output, "unit.cc")))
        continue;
      Words& words = call->kind == actions::ToolCall::Kind::Compile ? flags.compile : flags.link;
      words = call->arguments;
      std::erase_if(words, [](const std::string& word) {
        return word == "-c" || word.starts_with("-O") || base::contains(word, "unit.cc") ||
               base::contains(word, "-image-version");
      });
    }
    return flags;
  }

  Flags ask_pkg_config(const std::vector<Offer>& offers) const {
    project_.program("pkg-config");
    constexpr const char* script =
        R"(export PKG_CONFIG_PATH="$0/lib/pkgconfig:$0/share/pkgconfig:$PKG_CONFIG_PATH"
"$PKG_CONFIG" --cflags "$@" && "$PKG_CONFIG" --libs "$@")";
    Words arguments{"/bin/sh", "-c", script, actions::in_sandbox(project_.prefix)};
    for (const Offer& offer : offers) arguments.push_back(offer.name);
    engine::Action action = project_.command(std::move(arguments), view({}));
    if (!project_.settings.system.empty() || project_.settings.finds_all)
      action.environment.emplace_back("TENON_FINDS_ALL=1");
    action.kind = actions::kind("pkg-config");
    action.name = "use " + project_.prefix;
    action.label = project_.package().name();
    action.outputs = {{"answer"}};
    action.output = base::relative_to(project_.build, actions::output_path("answer"));
    // A member that is being installed is described for another prefix.
    const std::string answer = base::replace_all(
        engine_.read({project_.context.registry.add(std::move(action), {.is_third_party = true})}),
        project_.settings.prefix + "/", actions::in_sandbox(project_.prefix) + "/");
    std::string_view lines = answer;
    return {base::shell_words(base::pop_line(lines)), base::shell_words(lines)};
  }

  // Other dependencies give their folders themselves.
  void add_include_folder(const std::string& folder) {
    const std::string path = project_.locate(folder);
    if (const auto inner = base::below(project_.prefix, path)) {
      if (prefix_.tree->find(*inner).type == base::FileType::Folder)
        usage_.include_folders.push_back({&prefix_, std::string(*inner)});
    } else if (path.starts_with('/')) {
      base::append(usage_.flags, Words{"-idirafter", path});
    }
  }

  void add_compile_flags(const Words& words) {
    for (size_t i = 0; i < words.size(); ++i) {
      const std::string& word = words[i];
      if ((word == "-isystem" || word == "-I") && i + 1 < words.size()) {
        add_include_folder(words[++i]);
      } else if (word.starts_with("-I")) {
        add_include_folder(word.substr(2));
      } else if (word.starts_with("-D")) {
        usage_.defines.push_back(word.substr(2));
      } else if (word.starts_with("-std=")) {
        usage_.cxx_standard = word.substr(5);
      } else if (!word.starts_with("-Werror")) {
        usage_.flags.push_back(word);
      }
    }
  }

  // False if there is no such file in the prefix of a foreign project.
  bool add_library(const std::string& path) {
    for (const Target* each : with_foreign_dependencies(project_.target)) {
      const std::optional<std::string_view> inner = base::below(prefix_folder(*each, project_.context), path);
      if (!inner || each->owner->is_for_build != project_.target.owner->is_for_build) continue;
      // A Tenon package is linked as the dependency that it is.
      if (!each->is_foreign()) return true;
      const engine::SourceTree::Found found =
          engine_.open(project_.context.analysis.foreign().installed(*each).get().tree)->find(*inner);
      if (found.type != base::FileType::File) return false;
      usage_.libraries.push_back({each, found.path, is_whole_});
      return true;
    }
    return false;
  }

  bool add_library_named(const std::string& name, const Words& folders) {
    for (const std::string ending : {".a", "_a.a", "_static.a", "-static.a", ".dll.a", ".so", ".dylib"}) {
      if (std::ranges::any_of(folders, [&](const std::string& folder) {
            return add_library(fmt::format("{}/lib{}{}", folder, name, ending));
          }))
        return true;
    }
    return false;
  }

  // Archives and flags go to different places of a link, so this one must go with its archives.
  bool takes_whole_flag(const std::string& word) {
    const bool ends = word.ends_with("-no-whole-archive") || (is_whole_ && word.ends_with("--pop-state"));
    if (!ends && !word.ends_with("-whole-archive")) return false;
    is_whole_ = !ends;
    return true;
  }

  [[noreturn]] void refuse_word(const std::string& word) const {
    throw base::Error("BLD0015",
                      fmt::format("the project '{}' has its users link with '{}', which is no library that "
                                  "it or its dependencies install",
                                  project_.name, project_.context.registry.as_shown(word)),
                      "choose other `targets`, or turn that part off with `options`");
  }

  void add_link_flags(const Words& words) {
    const std::string own = project_.prefix + "/lib";
    Words folders;
    for (const std::string& word : words) {
      if (word.starts_with("-L" + actions::in_sandbox("")))
        folders.push_back(project_.locate(word.substr(2)));
    }
    const auto is_native = [&](const std::string& name) {
      return std::ranges::any_of(project::link_order(project_.target.dependencies), [&](const Target* used) {
        return !used->is_foreign() && used->name.value == name;
      });
    };
    // A Tenon package's folder would answer for any name.
    std::erase_if(folders, [&](const std::string& folder) {
      return is_native(std::string(base::basename(base::parent(folder))));
    });
    for (const std::string& word : words) {
      const std::string name = word.starts_with("-l") ? word.substr(2) : "";
      if (takes_whole_flag(word)) continue;
      if (const auto stub = base::below(actions::input_in_sandbox(actions::stubs_folder), word)) {
        usage_.link_flags.push_back("-l" + std::string(stub->substr(3, stub->find('.') - 3)));
      } else if (base::below(actions::in_sandbox(actions::openmp_folder()), word)) {
        usage_.link_flags.emplace_back("-fopenmp");
      } else if (base::below(sandbox::work_folder, word)) {
        if (!add_library(project_.locate(word))) refuse_word(word);
      } else if (!name.empty() && (is_native(name) || add_library_named(name, folders))) {
        continue;
      } else if (!name.empty() && usage_.libraries.empty() && std::ranges::count(folders, own) > 0 &&
                 !actions::is_toolchain_library(name) && !installed_.binaries.empty()) {
        lacks_library_ = true;
      } else if (base::contains(word, actions::in_sandbox("") + "/")) {
        if (!word.starts_with("-L") && !base::contains(word, "-rpath") && !word.starts_with("-Wl,-R") &&
            !word.starts_with("-R"))
          refuse_word(word);
      } else if (word != "-rdynamic") {
        usage_.link_flags.push_back(word);
      }
    }
  }

  const Installed& installed_;
  const Configured& configured_;
  const ForeignProject& project_;
  engine::Engine& engine_;
  Usage usage_;
  const Root& prefix_;
  bool lacks_library_ = false;
  bool is_whole_ = false;  // the archive at hand
};

}  // namespace

Usage read_usage(const Installed& installed, Steps& steps) { return UsageReader(installed, steps).read(); }

}  // namespace rules
