// D, through the machine's LDC, which is observed like any other of its programs.
#pragma once

#include <string>

#include "actions/compile/compile.h"

namespace rules {

class Ldc {
 public:
  // $DC, or ldc2. Throws ENV0002.
  Ldc(engine::Reads& reads, actions::HostFiles host);

  // `options.includes` are where imports are found, and `options.flags` are LDC's own.
  static actions::Words flags(const actions::CompileOptions& options, const actions::Platform& platform,
                              bool better_c);
  engine::ViewSpec mounts();
  // Its only output is the object.
  engine::Action compile(const std::string& source, const actions::Words& flags,
                         std::shared_ptr<const engine::ViewSpec> view) const;

  // Phobos and druntime.
  void add_runtime(actions::LinkLine& line) const;

 private:
  actions::HostFiles host_;
  std::string program_;
  std::string prefix_;
};

// C that starts D's runtime around a `main` of another language, which `add_runtime` has the linker wrap.
// Without it, module constructors are skipped in silence.
extern const std::string_view d_start_source;
// The same for a shared library, as it is loaded. It is linked last, after the list of modules is registered.
extern const std::string_view d_load_source;

}  // namespace rules
