// The action for each kind of edge.
#include <fmt/core.h>

#include "actions/archive/archive.h"
#include "actions/compile/discoveries.h"
#include "actions/foreign/tool_actions.h"
#include "actions/kinds.h"
#include "actions/link/link.h"
#include "actions/link/side_files.h"
#include "actions/link/strip.h"
#include "actions/paths.h"
#include "rules/analysis.h"
#include "rules/foreign/built_files.h"
#include "rules/foreign/help.h"
#include "rules/foreign/link_options.h"
#include "rules/foreign/steps.h"

namespace rules {
namespace {

using actions::ToolCall;
using actions::Words;
using Use = ForeignProject::Use;

bool has(const Words& words, std::string_view word) { return std::ranges::count(words, word) > 0; }

std::string own_name_of(const ToolCall& link) {
  for (const std::string& word : link.arguments) {
    if (word.starts_with("-Wl,-soname")) return word.substr(word.find_last_of(",=") + 1);
  }
  const auto named = std::ranges::find(link.arguments, "-install_name");
  return std::string(base::basename(link.arguments.end() - named > 1 ? named[1] : link.output));
}

// A newer compiler has more warnings, and nobody here can mend a dependency's.
bool drops_werror(const ForeignProject& project) {
  const auto asked = project.settings.options.find(project.is_cmake() ? no_warnings_as_errors : "werror");
  return !project.is_member() || (asked != project.settings.options.end() &&
                                  has({"off", "false", "0", "no"}, base::lower_case(asked->second)));
}

// The bundled clang has these, and the compilers that most projects were written for do not.
constexpr const char* new_warnings[] = {"array-parameter",
                                        "bitwise-instead-of-logical",
                                        "c23-extensions",
                                        "cast-function-type-mismatch",
                                        "deprecated-builtins",
                                        "deprecated-declarations",
                                        "deprecated-literal-operator",
                                        "deprecated-non-prototype",
                                        "documentation",
                                        "ignored-optimization-argument",
                                        "missing-designated-field-initializers",
                                        "nan-infinity-disabled",
                                        "nontrivial-memcall",
                                        "null-pointer-subtraction",
                                        "single-bit-bitfield-constant-conversion",
                                        "strict-prototypes",
                                        "unknown-warning-option",
                                        "unqualified-std-cast-call",
                                        "unsafe-buffer-usage",
                                        "unused-but-set-parameter",
                                        "unused-but-set-variable",
                                        "unused-command-line-argument",
                                        "variadic-macro-arguments-omitted",
                                        "vla-cxx-extension"};

bool names_precompiled_header(const std::string& word) {
  return word == "-include-pch" || word == "-Winvalid-pch";
}

bool has_cxx_objects(const StepList& seen) {
  return std::ranges::any_of(
      seen, [](const Step* step) { return step->role == Step::Role::Object && step->has_cxx; });
}

}  // namespace

std::optional<std::string> Steps::in_build(const std::string& path) const {
  const std::string place = project().locate(path);
  const std::optional<std::string_view> inner = base::below(project().build, place);
  return inner && !inner->empty() ? std::optional<std::string>(*inner) : std::nullopt;
}

std::string Steps::shared_name_of(const ninja::Node& node) const {
  const ToolCall link{.output = node.path,
                      .arguments = base::shell_words(graph().variable(*node.producer, "command"))};
  return link.is_shared() && !node.path.ends_with(".a") ? own_name_of(link) : "";
}

// See actions::shared_cxx_runtime.
bool Steps::needs_cxx_runtime() {
  const Context& context = project().context;
  if (!project().is_member() || !context.toolchain.is_bundled() || context.platform.loader.empty())
    return false;
  return std::ranges::any_of(graph().edges, [&](const ninja::Edge& edge) {
    if (!makes_binary(edge)) return false;
    const std::optional<ToolCall>& call = call_of(edge);
    return call && call->kind == ToolCall::Kind::Link && call->is_cxx && call->is_shared();
  });
}

const Step& Steps::add_command(const ninja::Edge& edge, const std::string& line, const StepList& seen,
                               int part, bool is_last) {
  const bool is_symlink = edge.rule->name.starts_with("CMAKE_SYMLINK_");
  const StepList& visible = makes_binary(edge) || is_symlink ? seen : with_objects(edge, seen);
  Words outputs;
  for (const ninja::Nodes* some : {&edge.outputs, &edge.implicit_outputs}) {
    for (const ninja::Node* output : *some) base::append_new(outputs, Words{project().locate(output->path)});
  }
  // As Ninja does, before the command starts.
  Words folders;
  for (const std::string& output : outputs) {
    if (const auto folder = in_build(base::join(sandbox::work_folder, base::parent(output)));
        folder && !configured_.has(std::string(base::parent(output))))
      base::append_new(folders, Words{*folder});
  }
  const std::string response_file = graph().variable(edge, "rspfile");
  const std::optional<std::string> response = response_file.empty() ? std::nullopt : in_build(response_file);
  Layers over = folders.empty() && !response ? Layers() : layers(visible);
  for (const std::string& folder : folders) over.insert(over.begin() + 1, {folder, engine::Layer::Folder{}});
  if (response) over.push_back({*response, engine::Literal{graph().variable(edge, "rspfile_content")}});

  engine::Action action =
      project().command({"/bin/sh", "-c", line}, over.empty() ? shared_view(Use::Command, visible)
                                                              : project().view(Use::Command, over));
  action.kind = actions::kind("run");
  action.outputs = {{.name = "changes", .is_folder = true, .holds_changes = true}};
  action.policy.priority = actions::before_compiles;
  // Ninja runs an edge every time if it lacks an output, or has an input that is phony and no file. Nothing
  // of a dependency's changes by itself.
  if (is_last && project().is_member()) {
    action.policy.expected_files = outputs;
    for (const ninja::Nodes* some : {&edge.inputs, &edge.implicit_inputs}) {
      for (const ninja::Node* input : *some) {
        if (input->producer != nullptr && input->producer->is_phony() &&
            input->producer->all_inputs().empty())
          action.policy.expected_files.push_back(project().locate(input->path));
      }
    }
  }
  const std::string label =
      project().context.registry.as_shown(base::join(sandbox::work_folder, outputs.front()));
  const std::string name = in_build(base::join(sandbox::work_folder, outputs.front())).value_or(label);
  return add({.label = base::replace_all(name, "CMakeFiles/", "")}, std::move(action), edge, seen, part,
             {.is_quiet = part != 1 || is_symlink});
}

const Step* Steps::add_compile(const ninja::Edge& edge, ToolCall call, const StepList& seen) {
  const Context& context = project().context;
  const auto is_other_output = [&](const ninja::Node* output) {
    return project().locate(output->path) != project().locate(call.output);
  };
  if (edge.inputs.size() != 1 || std::ranges::any_of(edge.outputs, is_other_output) ||
      std::ranges::any_of(edge.implicit_outputs, is_other_output) ||
      actions::needs_side_folder(call.arguments, context.toolchain.compiler(call.is_cxx), false))
    return nullptr;
  if (drops_werror(project())) {
    std::erase_if(call.arguments, [](const std::string& word) {
      return word.starts_with("-Werror") || word == "-pedantic-errors";
    });
  } else if (context.profile.compile.deny_warnings) {
    call.arguments.emplace_back("-Werror");
  } else if (context.toolchain.is_bundled() && has(call.arguments, "-Werror")) {
    for (const char* warning : new_warnings) call.arguments.push_back(fmt::format("-Wno-error={}", warning));
  }
  // Until version 16, clang took these for warnings, as gcc did until 14.
  if (context.toolchain.is_bundled() && !call.is_cxx)
    call.arguments.insert(call.arguments.begin(),
                          {"-Wno-error=incompatible-function-pointer-types", "-Wno-error=int-conversion"});
  const std::string& spelt = edge.inputs.front()->path;
  const std::string source = project().locate(spelt);
  const std::optional<std::string> generated = in_build(spelt);
  if (generated && has(call.arguments, *generated))
    base::append(call.arguments, project().debug_flags_in_build());

  engine::Action action = actions::foreign_compile_action(context.toolchain, project().tools.driver, call,
                                                          source, engine_.reads());
  action.folder = project().build;
  action.view = shared_view(Use::Compile, seen);
  action.policy.searches = true;
  const actions::Dialect* dialect = actions::dialect_of(source);
  const bool precompiles = actions::precompiles(call, source);
  if (!precompiles && dialect != nullptr && std::ranges::none_of(call.arguments, names_precompiled_header))
    action.discovery =
        context.analysis.discoveries().choose(action, context.precompiles() && dialect->option == "c++");
  Step step{
      .role = precompiles ? Step::Role::Header : Step::Role::Object,
      .label = generated.value_or(
          context.registry.as_shown(base::join(source.starts_with('/') ? "" : sandbox::work_folder, source))),
      .files = {{*in_build(call.output), 0}},
      .has_cxx = call.is_cxx,
      .counts_name = action.outputs.size() > 1 ? actions::counts_name(call.output, call.arguments) : ""};
  actions::ActionInfo info;
  if (!precompiles)
    info = {.package = project().package().name(),
            .language = dialect != nullptr ? dialect->name
                        : call.is_cxx      ? "C++"
                                           : "C"};
  return &add(std::move(step), std::move(action), edge, seen, 1, std::move(info));
}

// Its members are exact inputs, so no command may have had the chance to change one.
const Step* Steps::add_archive(const ninja::Edge& edge, const ToolCall& call, const StepList& seen) {
  if (!call.before.empty()) return nullptr;
  base::TextMap<const Step*> objects;
  StepList commands;
  for (const Step* step : seen) {
    if (step->role == Step::Role::Object) objects[step->files.front().first] = step;
    if (step->role == Step::Role::Command) commands.push_back(step);
  }
  std::vector<engine::Input> members;
  for (const std::string& member : call.arguments) {
    const auto found = objects.find(in_build(member).value_or(""));
    if (found == objects.end() ||
        std::ranges::any_of(commands, [&](const Step* command) { return command->has_seen(*found->second); }))
      return nullptr;
    members.push_back({project().locate(member), engine::Produced{found->second->action}});
  }
  const Context& context = project().context;
  if (!archive_view_) {
    engine::ViewSpec mounts = context.toolchain.mounts(false, {});
    mounts.push_back({project().build, engine::InputFolder{}});
    archive_view_ = std::make_shared<const engine::ViewSpec>(std::move(mounts));
  }
  const std::string output = *in_build(call.output);
  engine::Action action =
      actions::archive_action(context.toolchain, project().locate(call.output),
                              actions::with_distinct_names(std::move(members)), true, archive_view_);
  action.policy.priority = actions::before_compiles;
  return &add({.role = Step::Role::Archive,
               .label = output,
               .files = {{output, 0}},
               .has_cxx = has_cxx_objects(seen)},
              std::move(action), edge, seen, 1, {.is_quiet = true});
}

const Step& Steps::add_link(const ninja::Edge& edge, ToolCall call, const StepList& seen) {
  const Context& context = project().context;
  const std::string output = *in_build(call.output);
  Step step{.role = call.is_shared() ? Step::Role::SharedLibrary : Step::Role::Program,
            .label = output,
            .files = {{output, 0}},
            .has_cxx = call.is_cxx,
            .own_name = own_name_of(call)};

  // CMake names one for every program, and a linker writes it only for one that exports something.
  const auto is_import_library = [&](const ninja::Node* node) {
    return project().locate(node->path) == project().locate(call.import_library);
  };
  if (std::ranges::none_of(edge.outputs, is_import_library) &&
      std::ranges::none_of(edge.implicit_outputs, is_import_library) && !call.is_shared())
    call.import_library.clear();

  const bool loads_runtime = cxx_runtime_ != nullptr && call.is_cxx && !has(call.arguments, "-nostdlib") &&
                             !has(call.arguments, "-r");
  if (loads_runtime) call.arguments.insert(call.arguments.end(), {"-Wl,--as-needed", cxx_runtime_->name});
  const bool loads_openmp = links_openmp(call, project());
  engine::ViewSpec implied = add_implied_files(call, project());
  if (context.platform.format == actions::Format::Elf) {
    const bool loads_others = loads_runtime || loads_openmp || !project().shared_libraries.empty();
    if (loads_others)
      call.arguments.push_back("-Wl,-rpath," +
                               base::join("$ORIGIN", base::relative_to(base::parent(output), "")));
    // Its users get it beside their binaries, and an installed program finds it in ../lib.
    if (loads_others || (call.is_shared() && project().is_used))
      call.arguments.emplace_back("-Wl,-rpath,$ORIGIN:$ORIGIN/../lib");
  }

  engine::Action action = actions::foreign_link_action(context.toolchain, project().tools.driver, call,
                                                       context.profile.stripping());
  const auto add_file = [&](const std::string& path, std::string_view output_name) {
    const auto file = std::ranges::find(action.outputs, output_name, &engine::Output::name);
    if (const auto inner = path.empty() ? std::nullopt : in_build(path))
      step.files.emplace_back(*inner, file - action.outputs.begin());
  };
  add_file(call.map, actions::requested_map({.output = action.outputs.front().name}, context.platform));
  add_file(call.import_library, base::basename(call.import_library));
  action.folder = project().build;
  action.view = shared_view(Use::Link, seen);
  if (!implied.empty()) {
    base::append(implied, *action.view);
    action.view = std::make_shared<const engine::ViewSpec>(std::move(implied));
  }
  action.policy.priority = actions::before_compiles;
  for (engine::Output& file : action.outputs) {
    if (&file == &action.outputs.front() || !project().is_member()) continue;
    const std::string inner = base::join(base::parent(output), file.name);
    const bool is_symbols = actions::is_symbols_name(file.name);
    if (is_symbols && context.profile.splits_debug) {
      file.publish = published_path(project(), inner);
    } else if (is_symbols || file.name.ends_with(".map")) {
      file.publish = fmt::format("{}/{}/maps/{}/{}", context.folder, actions::audit_folder,
                                 *base::below(context.folder, project().build), inner);
    }
  }
  return add(std::move(step), std::move(action), edge, seen, 1);
}

}  // namespace rules
