// Compiles one source of the C family to one object.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "actions/compile/dialect.h"
#include "actions/compile/side_files.h"
#include "actions/toolchain/toolchain.h"

namespace actions {

struct CompileOptions {
  int optimisation = 0;
  bool debug_info = false;
  bool deny_warnings = false;
  bool fast_math = false;
  bool lto = false;
  bool position_independent = false;
  Instrumentation instrumentation = Instrumentation::None;
  bool sees_host = false;
  std::string standard;
  Words includes;
  Words defines;
  Words flags;
  bool codeview = false;  // in place of DWARF, for a PDB
};

// The flags that say what the code means, which an editor needs as much as the compiler.
Words compile_flags(Toolchain& toolchain, const Dialect& dialect, const CompileOptions& options);

// With a flag such as -march=native, what this processor is, since no file that is read says so.
std::string processor_salt(const Words& command, engine::Reads& reads);

std::string counts_name(const std::string& source, const Words& flags);

// The action's first output is the object. The caller names it. Under gcc's coverage the second is the
// notes, and the program writes its counts to `counts_name`.gcda. With `side`, the last is that folder.
engine::Action compile_action(Toolchain& toolchain, engine::Reads& reads, const std::string& source,
                              const Dialect& dialect, const Words& flags,
                              std::shared_ptr<const engine::ViewSpec> view,
                              const std::optional<SideFolder>& side = {});

}  // namespace actions
