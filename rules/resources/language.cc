#include "rules/resources/language.h"

#include <fmt/core.h>

#include "actions/compile/resources.h"
#include "rules/compile.h"
#include "rules/sources.h"

namespace rules {
namespace {

class ResourceLanguage : public Language {
 public:
  std::vector<std::string_view> endings() const override { return {".rc"}; }

  Compiled compile(const SourceInfo& info, std::span<const RootedPath> sources,
                   const Context& context) const override {
    const std::optional<engine::ViewMount> kit = context.toolchain.windows_kit();
    if (!kit && context.platform.format == actions::Format::Pe) {
      throw base::Error("BLD0004",
                        fmt::format("'{}' holds resources, which only the bundled toolchain compiles",
                                    sources.front().label()),
                        "build with `--toolchain zig`, or make an object of it with ctx.run and windres",
                        span_of_source(sources.front(), info));
    }
    if (!kit) {
      throw base::Error("BLD0004",
                        fmt::format("'{}' holds resources for Windows, and the build is for {}",
                                    sources.front().label(), context.platform.name()),
                        fmt::format("move it to `sources` under [{}.windows]", info.target.table()),
                        span_of_source(sources.front(), info));
    }
    engine::ViewSpec mounts = sources_seen_by(info, context);
    base::append(mounts, context.toolchain.mounts(false, {}));
    mounts.push_back(*kit);
    const auto view = std::make_shared<const engine::ViewSpec>(std::move(mounts));
    const actions::CompileOptions options = compile_options(info, context);

    Compiled compiled;
    for (const RootedPath& source : sources) {
      compiled.objects.push_back(
          add_compile(actions::resource_action(kit->path, context.platform, source.path(), options, view),
                      source, "resource", info.target, nullptr, context));
    }
    return compiled;
  }
};

}  // namespace

const Language& resource_language() {
  static const ResourceLanguage language;
  return language;
}

}  // namespace rules
