#include "actions/compile/compile.h"

#include <algorithm>

#include "actions/paths.h"
#include "base/bytes.h"

namespace actions {

Words instrumentation_flags(Instrumentation instrumentation, const Compiler& compiler) {
  switch (instrumentation) {
    case Instrumentation::Address:
      // The check of virtual calls needs a runtime that not every clang has.
      return {"-fsanitize=address,undefined", "-fno-sanitize=vptr", "-fno-sanitize-recover=undefined",
              "-fno-omit-frame-pointer"};
    case Instrumentation::Thread:
      return {"-fsanitize=thread", "-fno-omit-frame-pointer"};
    case Instrumentation::Coverage:
      return compiler.is_clang ? Words{"-fprofile-instr-generate", "-fcoverage-mapping"}
                               : Words{"--coverage"};
    default:
      return {};
  }
}

std::string counts_name(const std::string& source, const Words& flags) {
  return base::Digest::of(base::Writer().text(source).texts(flags).bytes()).hex().substr(0, 32);
}

Words compile_flags(Toolchain& toolchain, const Language& language, const CompileOptions& options) {
  const Compiler& compiler = toolchain.compiler(language.is_cxx);
  Words flags = compiler.flags;
  if (options.sees_host) base::append(flags, toolchain.host_header_flags());
  flags.push_back("-O" + std::to_string(options.optimisation));
  if (options.debug_info) flags.emplace_back("-g");
  if (options.position_independent && std::ranges::find(flags, "-fPIC") == flags.end())
    flags.emplace_back("-fPIC");
  if (!language.is_assembly()) {
    if (options.lto) flags.emplace_back(compiler.is_clang ? "-flto=thin" : "-flto");
    base::append(flags, instrumentation_flags(options.instrumentation, compiler));
  }
  if (options.instrumentation != Instrumentation::None && toolchain.is_bundled()) {
    flags.insert(flags.end(), {"-idirafter",
                               base::join(toolchain_folder, "lib/clang/20/include")});  // for <sanitizer/...>
  }
  if (options.fast_math) flags.emplace_back("-ffast-math");
  if (options.deny_warnings) flags.emplace_back("-Werror");
  if (!language.is_assembly()) flags.push_back("-std=" + options.standard);
  if (language.is_assembly() && compiler.is_clang) flags.emplace_back("-Qunused-arguments");
  for (const std::string& folder : options.includes) flags.push_back("-I" + as_argument(folder));
  for (const std::string& define : options.defines) flags.push_back("-D" + define);
  base::append(flags, options.flags);
  return flags;
}

std::string processor_salt(const Words& command, engine::Reads& reads) {
  const auto is_native = [](const std::string& word) { return base::contains(word, "=native"); };
  return std::ranges::any_of(command, is_native) ? reads.variable(engine::cpu_variable).value_or("") : "";
}

engine::Action compile_action(Toolchain& toolchain, engine::Reads& reads, const std::string& source,
                              const Language& language, const Words& flags,
                              std::shared_ptr<const engine::ViewSpec> view) {
  // Always the same, since gcc passes the output's name on to programs that may take it for an option.
  constexpr std::string_view object = "unit.o";
  const Compiler& compiler = toolchain.compiler(language.is_cxx);
  engine::Action action{.kind = "compile",
                        .environment = toolchain.environment(),
                        .view = std::move(view),
                        .reads = {source},
                        .outputs = {{std::string(object)}}};
  Words& words = action.arguments;
  words.reserve(compiler.command.size() + flags.size() + 10);
  words = compiler.command;
  // Colour is taken out again where it is not wanted, so one result serves both.
  words.emplace_back("-fdiagnostics-color=always");
  if (compiler.is_clang) {
    words.emplace_back("-ffile-compilation-dir=.");
  } else {
    // SOURCE_DATE_EPOCH fixes gcc's other time macros, but not this one.
    words.insert(words.end(),
                 {"-pipe", "-Wno-builtin-macro-redefined", "-D__TIMESTAMP__=\"Thu Jan  1 00:00:00 1970\""});
    action.policy.compares_times = true;
    const auto has = [&](std::string_view flag) { return std::ranges::find(flags, flag) != flags.end(); };
    if (has("-flto") || has("--coverage")) words.push_back("-frandom-seed=" + counts_name(source, flags));
    if (has("--coverage")) {
      // With an absolute name, gcc puts no folder of this machine before it.
      action.outputs.push_back({"unit.gcno"});
      words.insert(words.end(), {"-fprofile-note=" + output_path("unit.gcno"), "-dumpbase",
                                 "/proc/self/cwd/" + counts_name(source, flags)});
    }
  }
  base::append(words, flags);
  // Only the object is kept, so its debug data stays in it.
  std::erase_if(words, [](const std::string& word) { return word.starts_with("-gsplit-dwarf"); });
  if (compiler.is_clang && base::basename(source).starts_with('@')) {
    // clang hands the bare name to itself, and there reads it as a response file.
    words.insert(words.end(), {"-include", as_argument(source), "-x",
                               std::string(language.is_assembly() ? "assembler-with-cpp" : language.option),
                               "-c", "/dev/null"});
  } else {
    words.insert(words.end(), {"-c", as_argument(source)});
  }
  words.insert(words.end(), {"-o", output_path(object)});
  // gcc writes $PWD into debug data if it leads to the working folder, which this one does for gdb too.
  action.environment.insert(action.environment.end(), {"PWD=/proc/self/cwd", "SOURCE_DATE_EPOCH=0"});
  action.policy.travel = engine::Policy::Travel::WithoutHostFiles;
  action.salt = processor_salt(words, reads);
  return action;
}

}  // namespace actions
