#include "actions/compile/resources.h"

#include "actions/kinds.h"
#include "actions/paths.h"
#include "actions/toolchain/windows_headers.h"

namespace actions {

Words resource_compiler(const std::string& kit, const Platform& platform) {
  return {kit + "/rc",
          base::join(toolchain_folder, "lib/zig"),
          "/:auto-includes",
          "gnu",
          "/:output-format",
          "coff",
          "/:target",
          std::string(platform.arch),
          "/i",
          resource_spellings_folder(platform)};
}

engine::Action resource_action(const std::string& kit, const Platform& platform, const std::string& source,
                               const CompileOptions& options, std::shared_ptr<const engine::ViewSpec> view) {
  engine::Action action{.kind = kind("compile"),
                        .arguments = resource_compiler(kit, platform),
                        .environment = {"SOURCE_DATE_EPOCH=0"},
                        .view = std::move(view),
                        .reads = {source},
                        .outputs = {{"unit.o"}}};
  Words& words = action.arguments;
  for (const std::string& folder : options.includes) words.insert(words.end(), {"/i", as_argument(folder)});
  for (const std::string& define : options.defines) words.insert(words.end(), {"/d", define});
  words.insert(words.end(), {"/fo", output_path("unit.o"), "--", as_argument(source)});
  action.policy.is_compiler = true;
  return action;
}

}  // namespace actions
