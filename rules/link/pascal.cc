#include "rules/link/pascal.h"

#include <fmt/core.h>

#include "actions/pascal/fpc.h"
#include "rules/flags.h"
#include "rules/link/link.h"
#include "rules/link/link_help.h"
#include "rules/link/prebuilt.h"
#include "rules/link/side_files.h"
#include "rules/units.h"

namespace rules {
namespace {

using actions::PascalKind;

// The one that is no unit.
std::optional<Place> main_source(const Component& component, bool shared, const Context& context) {
  std::optional<Place> main;
  for (const Place& source : component.pascal_sources) {
    const base::Span span{context.steps.as_shown(source.path()), 1, 1};
    if (!context.target.is_host()) {
      throw base::Error(
          "BLD0004",
          fmt::format("Free Pascal builds only for this machine, and the build is for {}",
                      context.target.name()),
          fmt::format("move the Pascal sources to [{}.{}]", component.table(), actions::host_target.triple),
          span);
    }
    const PascalKind kind = actions::pascal_kind(read_text(context.engine(), source));
    if (kind == PascalKind::Unit) continue;
    if (main) {
      throw base::Error("PKG0002",
                        fmt::format("[{}] has two main Pascal sources, '{}' and '{}'", component.table(),
                                    main->label(), source.label()),
                        "give each program a [bin.NAME] of its own", span);
    }
    if ((kind == PascalKind::Library) != shared) {
      throw base::Error("PKG0002",
                        fmt::format("'{}' is a Pascal {}, and cannot be part of [{}]", source.label(),
                                    shared ? "program" : "library", component.table()),
                        shared ? "name it under a [bin.NAME]" : "name it under [native] or a [plugin.NAME]",
                        span);
    }
    main = source;
  }
  return main;
}

// fpc runs the linker itself, so flags for a C compiler, such as -fuse-ld, have nobody to read them.
actions::Words linker_flags_among(const actions::Words& flags) {
  actions::Words kept;
  bool is_handed_on = false;
  for (const std::string& flag : flags) {
    if (is_handed_on || flag == "-Xlinker" || flag.starts_with("-Wl,")) kept.push_back(flag);
    is_handed_on = flag == "-Xlinker";
  }
  return kept;
}

}  // namespace

std::optional<engine::ActionId> add_pascal_link(const Components& parts, actions::LinkLine line,
                                                const std::string& folder, const Context& context,
                                                Plan& plan) {
  const Component& own = *parts.back();
  const std::optional<Place> source = main_source(own, line.shared, context);
  if (!source && own.program != nullptr && !own.pascal_sources.empty()) {
    throw base::Error("PKG0002",
                      fmt::format("[{}] has Pascal units, and no Pascal {} that uses them", own.table(),
                                  line.shared ? "library" : "program"),
                      "add its source; for C to call Pascal, name a Pascal `library` under [native]",
                      own.program->name.span);
  }
  if (!source) return std::nullopt;
  if (line.shared && (own.native.so_version || own.native.version_script || !own.native.exports.empty())) {
    throw base::Error(
        "PKG0002",
        fmt::format("'{}' is linked by Free Pascal, which takes no `soVersion`, `versionScript` or `exports`",
                    source->label()),
        "remove them, and list the symbols after `exports` in the source", own.native.sources.front().span);
  }
  if (context.profile.compile.instrumentation != actions::Instrumentation::None ||
      context.profile.compile.lto) {
    throw base::Error("BLD0004",
                      fmt::format("Free Pascal links '{}' itself, and cannot under the profile '{}'",
                                  source->label(), context.request.profile),
                      "use a profile without a sanitizer, coverage or `lto`");
  }
  actions::PascalBuild build{source->path(), context.profile.compile, std::move(line)};
  build.options.includes = import_folders(own, context);
  build.options.flags =
      resolve_flags(*own.files, own.native.pascal_flags, actions::FlagsOf::Pascal, context.engine()).words;
  build.starts_d = std::ranges::any_of(parts, &Component::needs_d_runtime);
  build.line.strip = context.profile.strip;
  build.line.flags = linker_flags_among(profile_link_flags(context));
  add_link_needs(parts, build.line, context);
  const SideFiles side_files(own, build.line, folder, context);
  for (const Component* part : parts) {
    if (part->archive) build.whole_archives.push_back(part->archive->content);
    for (const engine::Input& object : part->archive ? std::vector<engine::Input>() : part->objects)
      build.objects.push_back(object.content);
    for (const Place& archive : part->archives) build.archives.push_back(PackageFiles::content(archive));
  }
  for (const SharedLibrary& dylib : dylibs_of(parts)) {
    if (dylib.is_linked) build.dylibs.emplace_back(dylib.name, PackageFiles::content(dylib.file));
    build.line.finds_neighbours = true;
  }
  const actions::CarriedRuntime runtime = context.toolchain.carried_runtime(build.line.has_cxx);
  base::append(build.archives, runtime.archives);
  base::append(build.line.library_flags, runtime.link_args);

  engine::ViewSpec mounts = sources_seen_by(own, context);
  if (own.modules_root.tree) mounts.push_back({own.modules_root.path, own.modules_root.source});
  engine::Action action =
      actions::pascal_action(context.engine().reads(), context.host, build, std::move(mounts));
  action.outputs.front().publish = base::join(folder, build.line.output);
  context.keep_maps(action);
  side_files.add_output(action);
  action.name = "link " + action.outputs.front().publish;
  action.label = build.line.output;
  action.policy.weight = before_compiles;
  const auto explain = [parts, &context, label = source->label()](
                           Explanation& explanation, std::string_view log, const engine::Failure& failure) {
    base::Diagnostic& diagnostic = explanation.diagnostics.front();
    diagnostic.message = fmt::format("cannot build '{}'", label);
    if (base::contains(log, "Can't find unit")) diagnostic.help = import_help;
    explain_link({parts, false, failure, context}, log, explanation);
  };
  const engine::ActionId id =
      context.steps.add(std::move(action), {.verb = "Linking",
                                            .foreign = source->root->foreign,
                                            .explainer = std::make_shared<const Explainer>(explain)});
  side_files.add_copies(id, context, plan);
  return id;
}

void add_pascal_library(Component& library, const Components& parts, const Context& context, Plan& plan) {
  const std::string& package = library.package().name();
  const std::string file = "lib" + package + ".so";
  const std::optional<engine::ActionId> linked =
      add_pascal_link(parts, {.output = file, .shared = true}, context.folder, context, plan);
  if (!linked) return;
  const std::string path = fmt::format("{}/gen/={}", context.folder, package);
  Root& root = library.files->roots()["=pascal"];
  root = {"=pascal", path, context.folder, context.engine().folders().on_disk(context.folder),
          engine::AssembledTree{{{file, {*linked}}}}};
  root.tree = context.engine().open(root.source);
  library.dylibs.push_back({{&root, file}, {&root, file}, file, library.native.sources.front().span});
  library.pascal_library = linked;
  // Its C is inside it. A second copy in a program would have variables of its own.
  library.archive.reset();
  library.objects.clear();
}

}  // namespace rules
