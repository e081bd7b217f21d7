#include "actions/compile/compile.h"

#include <algorithm>

#include "actions/compile/command.h"
#include "actions/compile/implied_headers.h"
#include "actions/compile/profile_flags.h"
#include "actions/kinds.h"
#include "actions/paths.h"
#include "actions/toolchain/openmp.h"
#include "base/bytes.h"

namespace actions {
namespace {

// gcc passes the output's name on to programs that may take it for an option, so this is the usual one.
constexpr std::string_view plain_object = "unit.o";

// The compiler names its other files after this.
std::string object_name(std::string_view source) {
  const std::string_view name = base::basename(source);
  if (name.find_first_of("-@.") == 0) return std::string(plain_object);
  return std::string(name.substr(0, name.size() - base::extension(name).size())) + ".o";
}

// These have the program write its counts to `name`.gcda in its working folder.
Words coverage_flags(const std::string& name, const std::optional<SideFolder>& side) {
  // With an absolute name, gcc puts no folder of this machine before it.
  if (!side) return {"-dumpbase", "/proc/self/cwd/" + name};
  return {"-dumpbase", base::join(side->path(), name), "-fprofile-dir=/proc/self/cwd",
          "-fprofile-prefix-path=/proc/self/cwd/" + side->path()};
}

}  // namespace

std::string counts_name(const std::string& source, const Words& flags) {
  return base::Digest::of(base::Writer().text(source).texts(flags).bytes()).hex().substr(0, 32);
}

Words compile_flags(Toolchain& toolchain, const Dialect& dialect, const CompileOptions& options) {
  const Compiler& compiler = toolchain.compiler(dialect.is_cxx);
  Words flags = compiler.flags;
  if (options.sees_host) base::append(flags, toolchain.host_header_flags());
  // Assembly has no use for instrumentation or link-time optimisation.
  base::append(flags, dialect.is_assembly() ? portable_profile_flags({.optimisation = options.optimisation,
                                                                      .debug_info = options.debug_info,
                                                                      .fast_math = options.fast_math})
                                            : profile_flags(options, toolchain, compiler));
  if (options.position_independent && !toolchain.platform.is_bare_metal() && !has_flag(flags, "-fPIC"))
    flags.emplace_back("-fPIC");
  if (options.deny_warnings) flags.emplace_back("-Werror");
  if (!dialect.is_assembly()) flags.push_back("-std=" + options.standard);
  if (dialect.is_assembly() && compiler.is_clang) flags.emplace_back("-Qunused-arguments");
  // Not every compiler knows these endings, and clang would compile such a file in two passes.
  if (dialect.is_interface) flags.insert(flags.end(), {"-x", "c++"});
  for (const std::string& folder : options.includes) flags.push_back("-I" + as_argument(folder));
  for (const std::string& define : options.defines) flags.push_back("-D" + define);
  base::append(flags, options.flags);
  if (!toolchain.is_bundled()) return flags;
  base::append(flags, implied_header_flags(options, toolchain.platform));
  use_bundled_openmp(flags);
  return flags;
}

std::string processor_salt(const Words& command, engine::Reads& reads) {
  const auto is_native = [](const std::string& word) { return base::contains(word, "=native"); };
  return std::ranges::any_of(command, is_native) ? reads.variable(engine::cpu_variable).value_or("") : "";
}

engine::Action compile_action(Toolchain& toolchain, engine::Reads& reads, const std::string& source,
                              const Dialect& dialect, const Words& flags,
                              std::shared_ptr<const engine::ViewSpec> view,
                              const std::optional<SideFolder>& side) {
  const Compiler& compiler = toolchain.compiler(dialect.is_cxx);
  engine::Action action = compiler_action(toolchain, reads, source, dialect, flags, std::move(view));
  action.kind = kind("compile");
  const std::string object = side ? base::join(side->inner, object_name(source)) : std::string(plain_object);
  action.outputs = {{object}};
  action.policy.remote_execution = engine::RemoteExecution::WithoutHostFiles;
  Words& words = action.arguments;
  if (side) redirect_side_files(words, side->path());
  if (!compiler.is_clang && has_flag(flags, "--coverage") && (!side || side->measures_coverage)) {
    action.outputs.push_back({"unit.gcno"});
    words.push_back("-fprofile-note=" + output_path("unit.gcno"));
    base::append(words, coverage_flags(counts_name(source, flags), side));
  }
  if (side) {
    const Words counters = compiler.is_clang ? Words() : counter_flags(flags, *side);
    words.insert(words.begin() + std::ssize(compiler.command), counters.begin(), counters.end());
    action.outputs.push_back(
        {.name = side->inner, .is_folder = true, .publish = side->path(), .copies_files = true});
    action.policy.prepares_folders = true;
    // An executor may refuse an output that lies within another.
    action.policy.remote_execution = engine::RemoteExecution::Never;
  }
  if (compiler.is_clang && base::basename(source).starts_with('@')) {
    // clang hands the bare name to itself, and there reads it as a response file.
    words.insert(words.end(), {"-include", as_argument(source), "-x",
                               std::string(dialect.is_assembly() ? "assembler-with-cpp" : dialect.option),
                               "-c", "/dev/null"});
  } else {
    words.insert(words.end(), {"-c", as_argument(source)});
  }
  words.insert(words.end(), {"-o", side ? base::join(side->objects, object) : output_path(object)});
  return action;
}

}  // namespace actions
