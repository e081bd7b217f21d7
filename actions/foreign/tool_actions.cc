#include "actions/foreign/tool_actions.h"

#include "actions/compile/command.h"
#include "actions/compile/headers.h"
#include "actions/foreign/paths.h"
#include "actions/kinds.h"
#include "actions/link/link.h"
#include "actions/link/strip.h"
#include "actions/response_file.h"

namespace actions {
namespace {

std::string output_in_sandbox(std::string_view name) { return in_sandbox(output_path(name)); }

// The keeper starts the program, before any path can be led to the stage.
std::string as_program(const std::string& path) {
  const std::optional<std::string_view> inner = base::below(sandbox::work_folder, path);
  return inner ? base::join(sandbox::work_folder_mark, *inner) : path;
}

Words map_flags(const Platform& platform, const LinkLine& line) {
  const Format format = platform.format;
  const std::string map = output_in_sandbox(line.map());
  if (format == Format::MachO) return {"-Xlinker", "-map", "-Xlinker", map};
  if (format != Format::Pe || platform.has_own_compiler)
    return {"-Xlinker", "-Map=" + map, "-Xlinker", "--no-demangle"};
  return {"-Xlinker", "-Xlink=-map:" + map,
          "-Xlinker", "-Xlink=-lldmap:" + output_in_sandbox(line.sections_map()),
          "-Xlinker", "--no-demangle"};
}

}  // namespace

bool precompiles(const ToolCall& call, std::string_view source) {
  return is_header(source) || call.output.ends_with(".pch") || call.output.ends_with(".gch");
}

engine::Action foreign_compile_action(Toolchain& toolchain, const Driver& driver, const ToolCall& call,
                                      const std::string& source, engine::Reads& reads) {
  const Words command = driver_command(driver, call.is_cxx, call.arguments);
  const Words& program = driver.languages[call.is_cxx ? 1 : 0].command;
  const Words flags(command.begin() + std::ssize(program), command.end());
  engine::Action action =
      compiler_action(toolchain, reads, source, *dialect_of(call.is_cxx ? "a.cc" : "a.c"), flags, nullptr);
  Words& words = action.arguments;
  words.erase(words.begin(), words.begin() + std::ssize(toolchain.compiler(call.is_cxx).command));
  words.insert(words.begin(), program.begin(), program.end());
  words.front() = as_program(words.front());
  action.kind = kind("compile");
  action.outputs = {{"unit.o"}};
  action.policy.has_fixed_paths = true;
  action.policy.remote_execution = engine::RemoteExecution::WithoutHostFiles;
  if (precompiles(call, source)) {
    action.kind = kind("precompile");
    // Files have other times in another checkout, and keys see to it that the header is up to date.
    if (driver.is_clang) words.insert(words.end(), {"-Xclang", "-fno-pch-timestamp"});
  } else if (!driver.is_clang && has_flag(flags, "--coverage")) {
    action.outputs.push_back({"unit.gcno"});
    words.insert(words.end(), {"-fprofile-note=" + output_in_sandbox("unit.gcno"), "-dumpbase",
                               "/proc/self/cwd/" + counts_name(call.output, call.arguments)});
  }
  words.insert(words.end(), {"-o", output_in_sandbox("unit.o")});
  return action;
}

engine::Action foreign_link_action(Toolchain& toolchain, const Driver& driver, const ToolCall& call,
                                   Stripping stripping) {
  const Format format = toolchain.platform.format;
  LinkLine line{.output = std::string(base::basename(call.output))};
  Words arguments = call.arguments;
  base::append(arguments, map_flags(toolchain.platform, line));
  if (makes_pdb(toolchain.platform, stripping)) {
    for (const std::string& option :
         pdb_options(output_in_sandbox(symbols_name(toolchain.platform, stripping, line.output))))
      arguments.insert(arguments.end(), {"-Xlinker", option});
  }
  engine::Action action{.kind = kind("link"),
                        .environment = toolchain.environment(),
                        .outputs = {{.name = line.output, .executable = true}, {line.map()}}};
  if (format == Format::Pe)
    action.outputs.push_back(
        {.name = line.sections_map(), .is_optional = toolchain.platform.has_own_compiler});
  if (!call.import_library.empty()) {
    action.outputs.push_back({std::string(base::basename(call.import_library))});
    arguments.push_back("-Wl,--out-implib," + output_in_sandbox(action.outputs.back().name));
  }
  arguments.insert(arguments.end(), {"-o", output_in_sandbox(line.output)});
  line.flags = driver_command(driver, call.is_cxx, arguments);
  const auto own = line.flags.begin() + std::ssize(driver.languages[call.is_cxx ? 1 : 0].command);
  action.arguments = {line.flags.begin(), own};
  action.arguments.front() = as_program(action.arguments.front());
  add_arguments(action, {own, line.flags.end()}, base::join(sandbox::output_folder, ".link.rsp"));
  if (!action.inputs.empty()) action.arguments.back() = "@" + in_sandbox(action.inputs.front().path);
  action.environment.insert(action.environment.end(),
                            {"PWD=/proc/self/cwd", "SOURCE_DATE_EPOCH=0", std::string(huge_page_heap)});
  action.policy = {.remote_execution = engine::RemoteExecution::WithoutHostFiles,
                   .is_compiler = true,
                   .has_fixed_paths = true,
                   .memory = link_memory_guess(line)};
  if (line.optimises() && driver.is_bundled) action.policy.threads_option = "-Wl,--thinlto-jobs=";
  // Another link takes what -r makes.
  if (!has_flag(call.arguments, "-r")) add_symbols_output(action, toolchain, stripping);
  return action;
}

}  // namespace actions
