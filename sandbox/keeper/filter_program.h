// The seccomp program that every command runs under: it hands calls with paths to the observer, and
// refuses those that would get round the observer or the back end.
#pragma once

#include <linux/filter.h>

#include <vector>

#include "sandbox/protocol.h"

namespace sandbox {

struct FilterPolicy {
  Backend backend = Backend::None;
  Observing observing = Observing::Not;
  bool own_network = false;
  bool is_compiler = false;  // see Command
  int landlock_version = 0;
  bool has_fixed_paths = false;  // see Command

  bool observes() const { return observing != Observing::Not; }
  auto operator<=>(const FilterPolicy&) const = default;
};

using FilterProgram = std::vector<sock_filter>;

FilterProgram filter_program(const FilterPolicy& policy);

// Returns the observer's descriptor if `observe`, else 0; or -1 with `errno`. It allocates nothing.
int install_filter(const FilterProgram& program, bool observe);

}  // namespace sandbox
