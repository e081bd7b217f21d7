#include "actions/modules/commands.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "actions/compile/command.h"
#include "actions/compile/precompile.h"
#include "actions/helper.h"
#include "actions/kinds.h"
#include "actions/modules/outputs.h"
#include "actions/paths.h"
#include "actions/toolchain/llvm.h"

namespace actions {
namespace {

constexpr Helper module_helper{.name = "tenon-module", .version = 2, .has_loader = true};
constexpr int oldest_clang = 17;
constexpr int oldest_gcc = 14;
constexpr int oldest_gcc_with_std = 15;
constexpr std::string_view scan_output = "scan.json";

const Dialect& cxx() { return *dialect_of("a.cc"); }
std::string interfaces_folder() { return base::join(inputs_folder, "modules"); }
std::string file_name(const std::string& module) { return base::replace_all(module, ":", "-"); }

// For an action that keeps no object, and so none of the files that lie beside one.
Words without_side_files(Words flags) {
  std::erase_if(flags, [](const std::string& flag) { return base::contains(flag, "-save-temps"); });
  redirect_side_files(flags, std::string(output_folder));
  return flags;
}

}  // namespace

ModuleScan ModuleScan::parse(std::string_view text) {
  ModuleScan scan;
  const nlohmann::json whole = nlohmann::json::parse(text);
  for (const nlohmann::json& rule : whole.at("rules")) {
    for (const nlohmann::json& module : rule.value("provides", nlohmann::json::array()))
      scan.provides = module.at("logical-name");
    for (const nlohmann::json& module : rule.value("requires", nlohmann::json::array())) {
      const std::string name = module.at("logical-name");
      const bool is_header = name.find_first_of("/<\"") != std::string::npos;
      base::append_new(is_header ? scan.header_units : scan.imports, Words{name});
    }
  }
  return scan;
}

ModuleCommands::ModuleCommands(Toolchain& toolchain, engine::Reads& reads)
    : toolchain_(toolchain), reads_(reads), compiler_(toolchain.compiler(true)) {
  if (compiler_.is_clang) scanner_ = toolchain.companion("clang-scan-deps", true);
  if (toolchain.is_bundled()) return;
  if (compiler_.version < (compiler_.is_clang ? oldest_clang : oldest_gcc)) {
    obstacle_ = fmt::format(
        "modules need gcc {} or clang {} or newer, and '{}' is {} {}; name a newer one in $CXX, or build "
        "with "
        "`--toolchain zig`",
        oldest_gcc, oldest_clang, compiler_.ide_name, compiler_.is_clang ? "clang" : "gcc",
        compiler_.version);
  } else if (compiler_.is_clang && scanner_.empty()) {
    obstacle_ =
        fmt::format("modules need the clang-scan-deps of '{}'; install it, or build with `--toolchain zig`",
                    compiler_.ide_name);
  }
}

ModuleCommands::View ModuleCommands::view(engine::ViewSpec mounts) const {
  return helper_action(module_helper, {}, std::move(mounts)).view;
}

engine::Action ModuleCommands::scan(const std::string& source, const Words& flags, View view) const {
  engine::Action action =
      compiler_action(toolchain_, reads_, source, cxx(), without_side_files(flags), std::move(view));
  action.kind = kind("scan");
  action.outputs = {{std::string(scan_output)}};
  action.policy.remote_execution = engine::RemoteExecution::WithoutHostFiles;
  Words& words = action.arguments;
  if (!compiler_.is_clang) {
    base::append(words, Words{"-fmodules-ts", "-fdeps-format=p1689r5", "-fdeps-target=unit.o",
                              "-fdeps-file=" + output_path(scan_output), "-MD", "-MF", output_path("scan.d"),
                              "-w", "-E", "-x", "c++", as_argument(source), "-o", "/dev/null"});
    return action;
  }
  // The scanner takes only the compiler's name from the command, and no wrapper before it.
  const auto options =
      std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('-'); });
  const std::string program = toolchain_.is_bundled() ? compiler_.ide_name : *(options - 1);
  words.insert(words.erase(words.begin(), options), {scanner_, "-format=p1689", "--", program});
  if (toolchain_.is_bundled()) words.push_back("-resource-dir=" + clang_resource_folder());
  base::append(words, Words{"-w", "-x", "c++", "-c", as_argument(source), "-o", "unit.o"});
  action.output = output_path(scan_output);
  return action;
}

engine::Action ModuleCommands::outline(const std::string& source, View view) const {
  return {.kind = kind("outline"),
          .arguments = {base::join(helpers_folder, module_helper.name), "outline", source},
          .view = std::move(view),
          .reads = {source},
          .outputs = {{std::string(outline_output)}}};
}

void ModuleCommands::add_imports(engine::Action& action, const std::string& provides,
                                 const std::string& written, const CompiledInterfaces& imports) const {
  std::string mapper = provides.empty() ? "$root .\n" : fmt::format("$root .\n{} {}\n", provides, written);
  for (const auto& [module, file] : imports) {
    const std::string path =
        fmt::format("{}/{}.{}", interfaces_folder(), file_name(module), compiler_.is_clang ? "pcm" : "gcm");
    action.inputs.push_back({path, file});
    if (!compiler_.is_clang) mapper += fmt::format("{} {}\n", module, path);
  }
  Words words{"-fprebuilt-module-path=" + interfaces_folder(),
              fmt::format("-ffile-prefix-map={}/=", precompiled_root)};
  if (!compiler_.is_clang) {
    const std::string path = base::join(interfaces_folder(), "mapper");
    action.inputs.push_back({path, engine::Literal{std::move(mapper)}});
    words = {"-fmodules-ts", "-fmodule-mapper=" + path};
  }
  action.arguments.insert(action.arguments.begin() + std::ssize(compiler_.command), words.begin(),
                          words.end());
}

engine::Action ModuleCommands::interface(const InterfaceSource& source, const Words& flags,
                                         const CompiledInterfaces& imports, View view) const {
  engine::Action action =
      compiler_action(toolchain_, reads_, source.path, cxx(), without_side_files(flags), std::move(view));
  action.kind = kind("interface");
  action.outputs = {{std::string(interface_output)}};
  action.policy.remote_execution = engine::RemoteExecution::WithoutHostFiles;
  if (source.is_searched || source.outline || source.path.starts_with('/')) action.reads.clear();
  const std::string output = output_path(interface_output);
  add_imports(action, source.module, output, imports);
  Words& words = action.arguments;
  // The compile of the unit's object gives the warnings.
  words.emplace_back("-w");
  if (!compiler_.is_clang) {
    if (source.is_searched) words.emplace_back("-fsearch-include-path");
    base::append(words, Words{"-fmodule-only", "-x", "c++", "-c", as_argument(source.path), "-o",
                              output_path("unit.o")});
    return action;
  }
  // An importer does not see the private files of another package, and a checkout may lie anywhere.
  for (const char* flag : {"-fmodules-embed-all-files", "-fmodule-file-home-is-cwd", "-fno-pch-timestamp"})
    base::append(words, Words{"-Xclang", flag});
  if (toolchain_.is_bundled())
    base::append(words, Words{"-Xclang", "-emit-reduced-module-interface",
                              "-resource-dir=" + clang_resource_folder()});
  base::append(words, Words{"-x", "c++-module", "--precompile", "-o", output, as_argument(source.path)});
  if (!source.outline) return action;
  // An importer looks for a file of this name, and must find none.
  const std::string outline = fmt::format("{}/outlines/{}.cppm", inputs_folder, file_name(source.module));
  action.inputs.push_back({outline, *source.outline});
  words.insert(words.begin(), {base::join(helpers_folder, module_helper.name), "compile", outline});
  return action;
}

void ModuleCommands::use_in(engine::Action& compile, const std::string& provides,
                            const CompiledInterfaces& imports) const {
  // gcc insists on writing the interface too. Importers take another action's.
  add_imports(compile, provides, output_path(interface_output), imports);
}

InterfaceSource ModuleCommands::standard_module(const std::string& name, const Words& flags) const {
  if (toolchain_.is_bundled()) return {name, bundled_standard_module(name)};
  if (!compiler_.is_clang && compiler_.version >= oldest_gcc_with_std)
    return {name, fmt::format("bits/{}.cc", name), true};
  Words command = compiler_.command;
  command.emplace_back(has_flag(flags, "-stdlib=libc++") ? "-print-file-name=libc++.modules.json"
                                                         : "-print-file-name=libstdc++.modules.json");
  const std::string list(base::trimmed(reads_.output_of(command).text));
  const nlohmann::json listed =
      nlohmann::json::parse(list.starts_with('/') ? reads_.text(list).value_or("") : "", nullptr, false);
  const nlohmann::json none = nlohmann::json::array();
  for (const nlohmann::json& module : listed.is_object() ? listed.value("modules", none) : none) {
    if (module.value("logical-name", "") != name) continue;
    const std::string path = module.value("source-path", "");
    if (const auto real =
            reads_.real_path(path.starts_with('/') ? path : base::join(base::parent(list), path)))
      return {name, *real};
  }
  throw base::Error("MOD0005",
                    fmt::format("the standard library of '{}' has no module '{}'", compiler_.ide_name, name),
                    fmt::format("it needs the libstdc++ of gcc {} or newer, or libc++ 18; or build with "
                                "`--toolchain zig`",
                                oldest_gcc_with_std));
}

engine::Action ModuleCommands::standard_object(const InterfaceSource& source, const Words& flags,
                                               const CompiledInterfaces& imports, View view) const {
  Words all = without_side_files(flags);
  std::erase(all, "--coverage");
  base::append(all, Words{"-w", "-x", "c++"});
  if (source.is_searched) all.emplace_back("-fsearch-include-path");
  engine::Action action = compile_action(toolchain_, reads_, source.path, cxx(), all, std::move(view));
  action.kind = kind("generate");
  action.reads.clear();
  use_in(action, source.module, imports);
  return action;
}

std::string bundled_standard_module(std::string_view name) {
  return fmt::format("{}/share/libc++/v1/{}.cppm", toolchain_folder, name);
}

Words standard_module_flags(const Platform& platform) {
  // Without these, <csignal> and <csetjmp> refuse to be read. What they declare still does not link.
  return platform.format == Format::Wasm ? Words{"-D_WASI_EMULATED_SIGNAL", "-D__wasm_exception_handling__"}
                                         : Words();
}

}  // namespace actions
