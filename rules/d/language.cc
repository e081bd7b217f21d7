#include "rules/d/language.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/paths.h"
#include "project/flags.h"
#include "rules/analysis.h"
#include "rules/bindings.h"
#include "rules/compile.h"
#include "rules/d/ldc.h"
#include "rules/sources.h"

namespace rules {
namespace {

bool uses_runtime(const Native& keys) { return !keys.better_c.value_or(false); }

bool has_d(const Targets& targets, const Context& context) {
  return std::ranges::any_of(
      targets, [&](const Target* target) { return has_sources_in(d_language(), *target, context); });
}

bool needs_runtime(const Targets& targets, const Context& context) {
  return std::ranges::any_of(targets, [&](const Target* target) {
    const bool has_own = !sources_in(d_language(), context.analysis.sources(*target).get()).empty();
    return (has_own && uses_runtime(target->keys)) || needs_runtime(target->members, context);
  });
}

bool binds_for_d(const Target* target) {
  return std::ranges::count(target->keys.bindings, "d", &Binding::language) > 0;
}

// If every binary has D, a bound module's object joins the target that binds the module. Otherwise each
// program that has D compiles the modules of all its parts, and other binaries get none.
bool every_binary_has_d(const Context& context) {
  return context.folder != actions::build_tools_folder && has_d(context.targets.common_libraries(), context);
}

Targets module_owners(const Target& target, const Context& context) {
  if (target.kind != Target::Kind::Program) return module_owners_for(target);
  const Targets parts = project::link_order({&target});
  return std::ranges::any_of(parts, binds_for_d) && !every_binary_has_d(context) ? parts
                                                                                 : module_owners_for(target);
}

class Compiles {
 public:
  Compiles(const SourceInfo& info, const Context& context)
      : target_(info.target), context_(context), ldc_(context.engine().reads(), context.host) {
    engine::ViewSpec mounts = ldc_.mounts();
    base::append(mounts, sources_seen_by(info, context));
    const Targets owners = module_owners(target_, context);
    refuse_sources_named_as_modules(info, owners);
    if (auto modules = mount_modules(owners, context)) mounts.push_back(std::move(*modules));
    view_ = std::make_shared<const engine::ViewSpec>(std::move(mounts));
  }

  Object add(const RootedPath& source, const actions::Words& flags) const {
    return add_compile(ldc_.compile(source.path(), flags, view_), source, "D", target_, explainer_, context_);
  }

 private:
  static void explain(actions::Explanation& explanation, std::string_view log,
                      const engine::Failure& /*failure*/) {
    if (base::contains(log, "\nimport path[0] = ")) explanation.diagnostics.front().help = import_help;
  }

  const Target& target_;
  const Context& context_;
  Ldc ldc_;
  std::shared_ptr<const engine::ViewSpec> view_;
  std::shared_ptr<const actions::Explainer> explainer_ = std::make_shared<const actions::Explainer>(explain);
};

class DLanguage : public Language {
 public:
  std::vector<std::string_view> endings() const override { return {".d"}; }
  bool imports_by_name() const override { return true; }

  bool needs_host(const Native& keys) const override {
    return uses_runtime(keys) && std::ranges::any_of(keys.sources, [](const Text& pattern) {
             return pattern.value.ends_with(".d");
           });
  }

  const Runtime* runtime() const override {
    static const Runtime druntime{.name = "d-start",
                                  .program_start = d_start_source,
                                  .program_flag = "-Wl,--wrap=main",
                                  .library_start = d_load_source,
                                  .initialiser = "rt_init",
                                  .add_to = [](actions::LinkLine& line, const Context& context) {
                                    Ldc(context.engine().reads(), context.host).add_runtime(line);
                                    line.sees_host = true;
                                  }};
    return &druntime;
  }

  Compiled compile(const SourceInfo& info, std::span<const RootedPath> sources,
                   const Context& context) const override {
    const Native& keys = info.target.keys;
    if (uses_runtime(keys) && !context.platform.is_host()) {
      throw base::Error(
          "BLD0004",
          fmt::format(
              "'{}' needs D's runtime, which this machine has only for itself, and the build is for {}",
              sources.front().label(), context.platform.name()),
          fmt::format("set betterC = true under [{}], or build it without --target", info.target.table()),
          keys.sources.front().span);
    }
    actions::CompileOptions options = compile_options(info, context);
    options.includes = import_path(info, context);
    options.flags = resolve_flags(info.files, keys.d_flags, actions::FlagsOf::D, context.engine()).words;

    const Compiles compiles(info, context);
    Compiled compiled;
    for (const RootedPath& source : sources) {
      options.deny_warnings = context.profile.compile.deny_warnings && !source.root->is_third_party;
      compiled.objects.push_back(
          compiles.add(source, Ldc::flags(options, context.platform, !uses_runtime(keys))));
    }
    if (uses_runtime(keys)) compiled.runtimes = {this};
    return compiled;
  }

  // A struct with a `float` or a `char` has an initialiser, which lives in its module's object. D with its
  // runtime also needs each struct's hash and comparison.
  Compiled compile_modules(const SourceInfo& info, const Context& context) const override {
    const Target& target = info.target;
    const bool is_program = target.kind == Target::Kind::Program;
    Targets owners = is_program ? project::link_order({&target}) : Targets{&target};
    if (target.kind == Target::Kind::Tool || std::ranges::none_of(owners, binds_for_d)) return {};

    bool with_runtime = false;
    if (every_binary_has_d(context)) {
      owners = {&target};
      with_runtime = context.platform.is_host() && (names_sources_in(*this, context, uses_runtime) ||
                                                    needs_runtime(context.analysis.wanted(), context));
    } else if (is_program && has_d(owners, context)) {
      with_runtime = needs_runtime(owners, context);
    } else {
      return {};
    }

    const Compiles compiles(info, context);
    const actions::Words flags = Ldc::flags({}, context.platform, !with_runtime);
    Compiled compiled;
    for (const Target* owner : owners) {
      for (const Binding& binding : owner->keys.bindings) {
        if (binding.language == "d")
          compiled.objects.push_back(
              compiles.add({&context.analysis.bindings_root(), binding.file()}, flags));
      }
    }
    if (with_runtime && !compiled.objects.empty()) compiled.runtimes = {this};
    return compiled;
  }
};

}  // namespace

const Language& d_language() {
  static const DLanguage language;
  return language;
}

}  // namespace rules
