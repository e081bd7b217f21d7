#include "actions/link/strip.h"

#include <fmt/core.h>

#include "actions/helper.h"
#include "actions/paths.h"

namespace actions {
namespace {

constexpr Helper helper{.name = "tenon-strip", .has_loader = true};

}  // namespace

bool makes_pdb(const Platform& platform, Stripping stripping) {
  return stripping == Stripping::Split && platform.format == Format::Pe && !platform.has_own_compiler;
}

bool linker_strips(const Platform& platform, Stripping stripping) {
  return makes_pdb(platform, stripping) || (stripping == Stripping::Strip && platform.format != Format::Elf);
}

std::string symbols_name(const Platform& platform, Stripping stripping, const std::string& binary) {
  if (makes_pdb(platform, stripping)) {
    // A program and its package's DLL may have one stem.
    return (binary.ends_with(".exe") ? binary.substr(0, binary.rfind('.')) : binary) + ".pdb";
  }
  return stripping == Stripping::None || linker_strips(platform, stripping) ? "" : binary + ".debug";
}

bool is_symbols_name(std::string_view name) { return name.ends_with(".debug") || name.ends_with(".pdb"); }

// Otherwise the binary and its PDB would name the step's folder.
Words pdb_options(const std::string& path) {
  return {"--pdb=" + path, fmt::format("-Xlink=-pdbaltpath:{}", base::basename(path)),
          "-Xlink=-pdbsourcepath:."};
}

engine::ViewMount strip_helper_mount() { return helper_action(helper, {}).view->front(); }

void add_symbols_output(engine::Action& link, Toolchain& toolchain, Stripping stripping) {
  const Platform& platform = toolchain.platform;
  const std::string binary = link.outputs.front().name;
  const std::string symbols = symbols_name(platform, stripping, binary);
  if (symbols.empty()) return;
  link.outputs.push_back({symbols});
  if (makes_pdb(platform, stripping)) {
    // A PDB holds the linker's command line, which must not depend on the number of jobs.
    link.policy.threads_option.clear();
    return;
  }
  const std::string objcopy = toolchain.companion("objcopy", false);
  if (objcopy.empty()) {
    throw base::Error("ENV0002", "the toolchain has no objcopy, which `strip` and `splitDebug` need",
                      "install it beside the compiler; it is a part of binutils");
  }
  // A foreign project's link starts in its build folder.
  const auto place = [&](const std::string& path) {
    return path.starts_with('/') || !link.policy.has_fixed_paths
               ? path
               : base::join(sandbox::work_folder_mark, path);
  };
  const char* const how = platform.format == Format::MachO  ? "mach-o"
                          : platform.format == Format::Wasm ? "wasm"
                          : stripping == Stripping::Split   ? "split"
                                                            : "strip";
  link.arguments.insert(link.arguments.begin(),
                        {place(base::join(helpers_folder, helper.name)), how, place(objcopy),
                         place(output_path(binary)), place(output_path(symbols))});
}

}  // namespace actions
