#include "rules/pascal/language.h"

#include <fmt/core.h>

#include <algorithm>

#include "rules/analysis.h"
#include "rules/bindings.h"
#include "rules/compile.h"
#include "rules/link/link.h"
#include "rules/link/link_help.h"
#include "rules/link/prebuilt.h"
#include "rules/link/shared_library.h"
#include "rules/link/side_files.h"
#include "rules/pascal/fpc.h"
#include "rules/sources.h"

namespace rules {
namespace {

// The Pascal program or library among the sources. The others are units.
std::optional<RootedPath> main_source(const SourceInfo& info, bool shared, const Context& context) {
  std::optional<RootedPath> main;
  for (const RootedPath& source : sources_in(pascal_language(), info)) {
    const base::Span span{context.registry.as_shown(source.path()), 1, 1};
    if (!context.platform.is_host()) {
      throw base::Error("BLD0004",
                        fmt::format("Free Pascal builds only for this machine, and the build is for {}",
                                    context.platform.name()),
                        fmt::format("move the Pascal sources to [{}.{}]", info.target.table(),
                                    actions::host_platform().triple),
                        span);
    }
    const PascalKind kind = pascal_kind(read_text(context.engine(), source));
    if (kind == PascalKind::Unit) continue;
    if (main) {
      throw base::Error("PKG0002",
                        fmt::format("[{}] has two main Pascal sources, '{}' and '{}'", info.target.table(),
                                    main->label(), source.label()),
                        "give each program a [bin.NAME] of its own", span);
    }
    if ((kind == PascalKind::Library) != shared) {
      throw base::Error("PKG0002",
                        fmt::format("'{}' is a Pascal {}, and cannot be part of [{}]", source.label(),
                                    shared ? "program" : "library", info.target.table()),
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

std::optional<Binary> add_pascal_link(const LinkParts& parts, const LinkRequest& request,
                                      const Context& context) {
  const actions::LinkLine& line = request.line;
  const std::string& folder = request.folder;
  const LinkInfo& own = *parts.back();
  const std::optional<RootedPath> source = main_source(own.sources, line.shared, context);
  if (!source && own.target.program != nullptr) {
    throw base::Error("PKG0002",
                      fmt::format("[{}] has Pascal units, and no Pascal {} that uses them",
                                  own.target.table(), line.shared ? "library" : "program"),
                      "add its source; for C to call Pascal, name a Pascal `library` under [native]",
                      own.target.program->name.span);
  }
  if (!source) return std::nullopt;
  if (line.shared &&
      (own.target.keys.so_version || own.target.keys.version_script || !own.target.keys.exports.empty())) {
    throw base::Error(
        "PKG0002",
        fmt::format("'{}' is linked by Free Pascal, which takes no `soVersion`, `versionScript` or `exports`",
                    source->label()),
        "remove them, and list the symbols after `exports` in the source",
        own.target.keys.sources.front().span);
  }
  if (context.profile.compile.instrumentation != actions::Instrumentation::None ||
      context.profile.compile.lto) {
    throw base::Error("BLD0004",
                      fmt::format("Free Pascal links '{}' itself, and cannot under the profile '{}'",
                                  source->label(), context.request.profile),
                      "use a profile without a sanitizer, coverage or `lto`");
  }
  PascalBuild build{source->path(), context.profile.compile, line};
  build.options.position_independent |= own.target.is_position_independent;
  build.options.includes = import_path(own.sources, context);
  build.options.flags =
      resolve_flags(own.files, own.target.keys.pascal_flags, actions::FlagsOf::Pascal, context.engine())
          .words;
  for (const Runtime* started : runtimes_of(parts))
    build.runtime_initialisers.emplace_back(started->initialiser);
  // Its compiler starts the linker, and keeps no file of symbols.
  if (context.profile.stripping() == actions::Stripping::Strip)
    build.line.stripping = actions::Stripping::Strip;
  build.line.flags = linker_flags_among(profile_link_flags(context));
  add_link_needs(parts, build.line, context);
  const SideFiles side_files(own.target, build.line, folder, context);
  for (const LinkPart& part : parts) {
    if (part->archive)
      (is_linked_whole(*part, parts) ? build.whole_archives : build.archives)
          .push_back(part->archive->content);
    if (!part->archive) {
      for (const Object& object : part->objects) build.objects.push_back(object.file.content);
    }
    for (const RootedPath& archive : part->prebuilt.archives)
      build.archives.push_back(PackageFiles::content(archive));
  }
  for (const SharedLibrary& dylib : dylibs_of(parts)) {
    if (dylib.is_linked) build.dylibs.emplace_back(dylib.name, PackageFiles::content(dylib.file));
    build.line.finds_neighbours = true;
  }
  for (const BuiltDylib* dylib : built_dylibs_of(parts)) {
    build.dylibs.emplace_back(dylib->name, dylib->linked.content);
    build.line.finds_neighbours = true;
  }
  const actions::CarriedRuntime runtime = context.toolchain.carried_runtime(build.line.has_cxx);
  base::append(build.archives, runtime.archives);
  base::append(build.line.library_flags, runtime.link_args);

  engine::ViewSpec mounts = sources_seen_by(own.sources, context);
  if (auto modules = mount_modules(module_owners_for(own.target), context))
    mounts.push_back(std::move(*modules));
  engine::Action action = pascal_action(context.engine().reads(), context.host, build, std::move(mounts));
  const auto explain = [parts, &context, label = source->label()](actions::Explanation& explanation,
                                                                  std::string_view log,
                                                                  const engine::Failure& failure) {
    base::Diagnostic& diagnostic = explanation.diagnostics.front();
    diagnostic.message = fmt::format("cannot build '{}'", label);
    if (base::contains(log, "Can't find unit")) diagnostic.help = import_help;
    explain_link({parts, false, failure, context}, log, explanation);
  };
  return register_link(std::move(action), request, side_files, source->root->is_third_party, explain,
                       context);
}

class PascalLanguage : public Language {
 public:
  std::vector<std::string_view> endings() const override { return {".pas", ".pp", ".lpr"}; }
  bool imports_by_name() const override { return true; }
  bool links_by_itself() const override { return true; }

  Compiled compile(const SourceInfo& /*info*/, std::span<const RootedPath> /*sources*/,
                   const Context& /*context*/) const override {
    return {};
  }

  // Pascal that is built here is given the package's objects.
  bool links_module(const Binding& binding, const Context& context) const override {
    const auto has_pascal = [&](const Target* target) { return has_sources_in(*this, *target, context); };
    return binding.language == "pascal" &&
           (names_sources_in(*this, context) || std::ranges::any_of(context.analysis.wanted(), has_pascal));
  }

  std::optional<Binary> link(const LinkParts& parts, const LinkRequest& request,
                             const Context& context) const override {
    return add_pascal_link(parts, request, context);
  }
};

}  // namespace

const Language& pascal_language() {
  static const PascalLanguage language;
  return language;
}

}  // namespace rules
