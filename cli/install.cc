#include "cli/install.h"

#include <fmt/core.h>

#include "cli/commands.h"
#include "project/outputs/install.h"

namespace cli {

std::optional<std::vector<std::string>> build_and_install(Builder& builder, const actions::Platform& platform,
                                                          const Options& options, const std::string& root) {
  if (builder.build(platform, project::Library::Static) != 0) return std::nullopt;
  const project::InstallPlan plan = builder.install();
  std::optional<project::InstallPlan> shared;
  if (plan.can_be_shared && !options.only_static) {
    if (builder.build(platform, project::Library::Shared) != 0) return std::nullopt;
    shared = builder.install();
  }
  const std::string prefix = root + path_given(options, options.prefix);
  std::vector<std::string> files = project::install(plan, shared, builder.folders(), prefix);
  for (const std::string& staged : plan.staged)
    base::append(files, project::install_staged(staged, root, prefix));
  return files;
}

int install(const Options& options, Console& console) {
  require_one_target(options);
  if (options.prefix.empty()) throw base::Error("CLI0001", "--prefix is empty", "name a folder");
  Builder builder(options, console);
  const std::string root = base::environment_variable("DESTDIR").value_or("");
  const std::optional<std::vector<std::string>> files =
      build_and_install(builder, options.targets.front(), options, root);
  if (files) {
    const std::string prefix = root + path_given(options, options.prefix);
    if (console.is_json())
      Console::emit(Console::event("install").text("prefix", prefix).texts("files", *files));
    console.status("Installed", fmt::format("{} in {}", base::counted(files->size(), "file"), prefix));
  }
  builder.finish();
  return files ? 0 : builder.status();
}

}  // namespace cli
