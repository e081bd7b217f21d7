#include "actions/compile/command.h"

namespace actions {

engine::Action compiler_action(Toolchain& toolchain, engine::Reads& reads, const std::string& source,
                               const Dialect& dialect, const Words& flags,
                               std::shared_ptr<const engine::ViewSpec> view) {
  const Compiler& compiler = toolchain.compiler(dialect.is_cxx);
  engine::Action action{.environment = toolchain.environment(), .view = std::move(view), .reads = {source}};
  action.policy.is_compiler = true;
  Words& words = action.arguments;
  words.reserve(compiler.command.size() + flags.size() + 10);
  words = compiler.command;
  // Colour is taken out again where it is not wanted, so one result serves both.
  words.emplace_back("-fdiagnostics-color=always");
  if (compiler.is_clang) {
    words.emplace_back("-ffile-compilation-dir=.");
    action.environment.emplace_back(huge_page_heap);
  } else {
    // SOURCE_DATE_EPOCH fixes gcc's other time macros, but not this one.
    words.insert(words.end(),
                 {"-pipe", "-Wno-builtin-macro-redefined", "-D__TIMESTAMP__=\"Thu Jan  1 00:00:00 1970\""});
    action.policy.compares_times = true;
    if (has_flag(flags, "-flto") || has_flag(flags, "--coverage"))
      words.push_back("-frandom-seed=" + counts_name(source, flags));
  }
  base::append(words, flags);
  // gcc writes $PWD into debug data if it leads to the working folder, which this one does for gdb too.
  action.environment.insert(action.environment.end(), {"PWD=/proc/self/cwd", "SOURCE_DATE_EPOCH=0"});
  action.salt = processor_salt(words, reads);
  return action;
}

}  // namespace actions
