#include "rules/script/run.h"

#include <fmt/core.h>

#include "actions/foreign/paths.h"
#include "actions/kinds.h"
#include "actions/paths.h"
#include "actions/run/c_env.h"
#include "project/manifest/parse.h"
#include "project/outputs/output_names.h"
#include "rules/analysis.h"
#include "rules/compile.h"
#include "rules/foreign/project.h"
#include "rules/link/link.h"
#include "rules/link/program.h"

namespace rules {
namespace {

std::vector<std::string> texts_in(const project::Run& run) {
  std::vector<std::string> texts;
  for (const project::RunWord& word : run.command) {
    if (const auto* text = std::get_if<std::string>(&word)) texts.push_back(*text);
  }
  for (const auto& [name, value] : run.environment) texts.push_back(value);
  return texts;
}

class RunLowering {
 public:
  RunLowering(const project::Run& run, const RunNeeds& needs, const Target& library,
              const PackageFiles& files, const Context& context)
      : run_(run), needs_(needs), library_(library), files_(files), context_(context), host_(context.host) {}

  engine::Action lower() && {
    const RootedPath start = files_.parse({run_.folder.value_or("."), run_.span});
    const bool in_gen = start.root->name == "gen";
    if (!in_gen && start.root->tree->find(start.inner).type != base::FileType::Folder) {
      throw base::Error("PKG0002", fmt::format("there is no folder '{}' to run in", start.label()),
                        "name a folder of the package or of a tree, or \"@gen\"", run_.span);
    }
    action_ = {
        .kind = actions::kind("run"),
        .label = run_.label,
        .folder = in_gen ? actions::output_path(start.inner) : start.path(),
        .policy = {.is_users_command = true, .prepares_folders = true, .priority = actions::before_compiles}};
    if (in_gen && !start.inner.empty())
      action_.inputs.push_back({base::join(action_.folder, ".keep"), engine::Literal{}});
    add_command();
    add_files();
    if (run_.sees_dependencies) dependencies_ = provided_for(library_, context_);
    add_environment();
    add_view();
    if (run_.is_parallel) action_.policy.threads_option = "-j";
    return std::move(action_);
  }

 private:
  std::string relative(const std::string& path) const {
    const std::string way = base::relative_to(action_.folder, path);
    return way.empty() ? "." : way;
  }

  // "@tree/x" at its start, and Tenon's own paths anywhere in it.
  std::string expand(const std::string& word) const {
    const std::string_view tree = project::tree_named_by(word);
    const auto named = tree.empty() ? files_.roots().end() : files_.roots().find(tree);
    const std::string text =
        named == files_.roots().end() ? word : named->second->path + word.substr(tree.size() + 1);
    const std::string absolute = fmt::format("{}/{}/", sandbox::work_folder, actions::out_folder);
    const std::string own =
        fmt::format("{}/{}/{}", sandbox::work_folder, actions::packages_folder, files_.package().name());
    std::string expanded;
    for (std::string_view rest = text; !rest.empty();) {
      const auto take = [&](std::string_view start, const std::string& replacement) {
        if (!rest.starts_with(start)) return false;
        rest.remove_prefix(start.size());
        expanded += replacement;
        return true;
      };
      const auto take_root = [&](const auto& entry) {
        const std::string& path = entry.second->path;
        const bool ends =
            rest.size() <= path.size() || !project::is_valid_name("a" + std::string(1, rest[path.size()]));
        return !entry.first.empty() && ends && take(path, relative(path));
      };
      const bool ends_own =
          rest.size() <= own.size() || !project::is_valid_name(std::string{'a', rest[own.size()]});
      if (ends_own && take(own, base::join(sandbox::work_folder_mark, files_.own().path))) continue;
      if (take(absolute, sandbox::work_folder_mark + absolute.substr(sandbox::work_folder.size()))) continue;
      if (!rest.starts_with("out/") || std::ranges::none_of(files_.roots(), take_root))
        take(rest.substr(0, 1), std::string(1, rest.front()));
    }
    return expanded;
  }

  std::string spell(const project::RunWord& word) {
    if (const auto* text = std::get_if<std::string>(&word)) return expand(*text);
    if (const auto* program = std::get_if<project::HostTool>(&word)) {
      sees_host_ = true;
      host_.add_program(program->path);
      const std::string folder(base::parent(program->path));
      if (folder != "/usr/bin" && folder != "/bin") base::append_new(search_path_, actions::Words{folder});
      return program->path;
    }
    const Target& program = context_.targets.target_of(std::get<project::BuiltProgram>(word));
    const bool is_own_tool = program.kind == Target::Kind::Tool;
    const std::string folder =
        is_own_tool
            ? base::join(actions::inputs_folder, "tools")
            : fmt::format("{}/{}/{}", actions::inputs_folder,
                          program.owner->is_for_build ? "generators" : "programs", program.package().name());
    return relative(add_program(program, folder));
  }

  void add_input(const std::string& path, engine::Input::Content content) {
    if (std::ranges::count(action_.inputs, path, &engine::Input::path) == 0)
      action_.inputs.push_back({path, std::move(content)});
  }

  // With the libraries that it loads. Returns its path.
  std::string add_program(const Target& program, const std::string& folder) {
    const Context& context = context_.analysis.context_of(program);
    const bool is_own_tool = program.kind == Target::Kind::Tool;
    std::string path = base::join(folder, is_own_tool ? program.name.value : file_of(program));
    add_input(path, engine::Produced{needs_.programs.at(&program)});
    const LinkParts parts = context.analysis.link_parts({&program});
    for (const Neighbour& neighbour : is_own_tool
                                          ? neighbours_of(parts, context)
                                          : neighbours_of(context.analysis.program(program).get(), context))
      add_input(base::join(folder, neighbour.name), neighbour.copy.content);
    add_link_needs(parts, programs_need_, context);
    return path;
  }

  // Throws unless the file is there, or will be.
  std::string file_named(const std::string& text) const {
    const RootedPath place = files_.parse({text, run_.span});
    if (place.root->name != "gen") return relative(files_.file({text, run_.span}).path());
    return relative(place.path());
  }

  void add_command() {
    for (const project::RunWord& word : run_.command) action_.arguments.push_back(spell(word));
    if (const auto* built = std::get_if<project::BuiltProgram>(&run_.command.front());
        built != nullptr && !built->is_for_build && !context_.platform.runs_here()) {
      throw base::Error(
          "BLD0004",
          fmt::format("'{}' is built for {}, and cannot run during the build", built->program->name.value,
                      context_.platform.name()),
          "make it a package under [build-dependencies], and name it with ctx.tool(\"PACKAGE:NAME\")",
          run_.span);
    }
    const auto* program = std::get_if<std::string>(&run_.command.front());
    if (program == nullptr || base::below(sandbox::work_folder, *program)) return;
    const RootedPath place = files_.parse({*program, run_.span});
    if (!base::contains(*program, "/") && place.root->tree->find(place.inner).type != base::FileType::File) {
      throw base::Error("PKG0002", fmt::format("the package has no program '{}'", *program),
                        fmt::format("for one of this machine, write ctx.host_tool(\"{}\")", *program),
                        run_.span);
    }
    action_.arguments.front() = "./" + file_named(*program);
    sees_host_ = true;  // for its interpreter
  }

  void add_files() {
    for (const project::RunWord& input : run_.inputs) {
      if (const auto* built = std::get_if<project::BuiltProgram>(&input)) {
        add_program(context_.targets.target_of(*built), std::string(actions::output_folder));
      } else if (const auto* text = std::get_if<std::string>(&input); text == nullptr) {
        spell(input);
      } else if (const RootedPath place = files_.parse({*text, run_.span});
                 place.root->name != "gen" &&
                 place.root->tree->find(place.inner).type != base::FileType::Folder) {
        files_.glob({*text, run_.span});  // what it reads of them is observed
      }
    }
    for (const auto& [name, file] : needs_.generated)
      action_.inputs.push_back({actions::output_path(name), file});
    if (run_.input) action_.input = file_named(*run_.input);
    if (run_.output) action_.output = relative(actions::output_path(*run_.output));
    const bool is_published = publishes(run_, library_);
    const std::string& folder = is_published ? context_.folder : files_.gen().path;
    for (const std::string& name : run_.outputs)
      action_.outputs.push_back({.name = name, .publish = base::join(folder, name)});
    for (const std::string& name : run_.output_folders)
      action_.outputs.push_back({.name = name,
                                 .is_folder = true,
                                 .publish = base::join(folder, name),
                                 .copies_files = is_published});
    action_.name = "generate " + base::join(files_.gen().path, action_.outputs.front().name);
  }

  void add_prefixes(std::map<std::string, std::string>& variables) {
    const auto add = [&](const char* name, const char* separator, const std::string& value) {
      std::string& list = variables[name];
      list += (list.empty() ? "" : separator) + value;
    };
    for (const auto& [dependency, provided] : dependencies_) {
      const std::string prefix = actions::in_sandbox(provided->prefix);
      add("CPATH", ":", prefix + "/include");
      for (const std::string& folder : provided->include_folders) add("CPATH", ":", folder);
      add("LDFLAGS", " ", "-L" + prefix + "/lib");
      add("PKG_CONFIG_PATH", ":", fmt::format("{0}/lib/pkgconfig:{0}/share/pkgconfig", prefix));
      action_.policy.has_fixed_paths = true;
    }
  }

  void add_environment() {
    search_path_.emplace_back("/usr/bin:/bin");
    std::map<std::string, std::string> variables{{"PATH", base::join_words(search_path_, ":")},
                                                 {"SOURCE_DATE_EPOCH", "0"}};
    for (const auto& [name, value] : run_.environment) variables[name] = expand(value);
    add_prefixes(variables);
    for (const auto& [name, value] : variables) action_.environment.push_back(name + "=" + value);
    action_.salt = actions::processor_salt(texts_in(run_), context_.engine().reads());
  }

  void add_view() {
    engine::ViewSpec mounts{{std::string(actions::inputs_folder), engine::InputFolder{}}};
    const TreeNames& names = library_.owner->script.trees;
    for (const auto& [name, root] : files_.roots()) {
      if (name == "gen") {
        mounts.push_back(
            {root->path, engine::Link{base::relative_to(base::parent(root->path), actions::output_folder)}});
      } else if (name.empty() || names.contains(name) || name.starts_with(project::dependency_root_prefix)) {
        mounts.push_back({root->path, root->source});
      }
    }
    for (const auto& [dependency, provided] : dependencies_) add_mounts(provided->whole, mounts);
    bool compiles = false;
    for (const bool cxx : {false, true}) {
      const std::string folder = fmt::format("{}/{}/", sandbox::work_folder, actions::c_env_folder(cxx));
      if (std::ranges::none_of(texts_in(run_),
                               [&](const std::string& text) { return base::contains(text, folder); }))
        continue;
      actions::add_c_env(context_.toolchain, context_.profile.compile, cxx, action_, mounts);
      sees_host_ = compiles = true;
    }
    if (compiles && !library_.package().is_top()) show_profile_files(context_, mounts);
    if (!sees_host_ && context_.toolchain.is_bundled() && !programs_need_.sees_host)
      action_.policy.remote_execution = engine::RemoteExecution::WithAnyLibc;
    base::append(mounts, sees_host_ ? host_.system(programs_need_.host_folders)
                                    : host_.for_programs(programs_need_.host_folders));
    action_.view = std::make_shared<const engine::ViewSpec>(std::move(mounts));
  }

  const project::Run& run_;
  const RunNeeds& needs_;
  const Target& library_;
  const PackageFiles& files_;
  const Context& context_;
  actions::HostFiles host_;
  engine::Action action_;
  actions::Words search_path_;
  actions::LinkLine programs_need_;
  bool sees_host_ = false;
  std::vector<std::pair<const Target*, const Provided*>> dependencies_;
};

}  // namespace

std::vector<std::string> generated_names_in(const project::Run& run, const PackageFiles& files) {
  const std::string gen = files.gen().path + "/";
  std::vector<std::string> names;
  for (const std::string& text : texts_in(run)) {
    if (text.starts_with("@gen/")) names.push_back(text.substr(5));
    for (size_t at = 0; (at = text.find(gen, at)) != std::string::npos;)
      names.push_back(text.substr(at += gen.size()));
  }
  return names;
}

bool publishes(const project::Run& run, const Target& library) {
  return run.publishes && library.package().is_member && !library.owner->is_for_build;
}

engine::Action run_action(const project::Run& run, const RunNeeds& needs, const Target& library,
                          const PackageFiles& files, const Context& context) {
  return RunLowering(run, needs, library, files, context).lower();
}

}  // namespace rules
