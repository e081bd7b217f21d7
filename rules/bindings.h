// Modules of other languages, made from a component's headers, and the check that their functions exist.
#pragma once

#include <string>
#include <vector>

#include "actions/bind/bind.h"
#include "rules/component.h"

namespace rules {

// `zig` reads the header, whichever toolchain compiles. The module is published only if `publish` is set.
engine::ActionId add_binding(const Component& component, const Binding& binding, actions::Toolchain& zig,
                             const std::string& library, const std::string& publish, const Context& context);

// Whether one of its modules loads the package's shared library at run time.
bool loads_own_library(const Native& native);

// The components come each after those that it sees, and their units are planned. Throws RES0016.
void add_bindings(const std::vector<Component*>& components, const std::function<actions::Toolchain&()>& zig,
                  const Context& context);

// After that, plans the compiles of the modules for D, for the binaries that have D and for no others.
void add_d_modules(const std::vector<Component*>& components,
                   const std::function<Components(const Component&)>& linked_into, const Context& context);

class BindingCheck {
 public:
  // Adds a link that uses every function that these parts bind. That takes a round, if there are any.
  std::optional<engine::ActionId> add(const Components& parts, const Context& context);
  // When they have run: one for each function that a link lacks.
  std::vector<base::Diagnostic> warnings(const Context& context) const;

 private:
  std::vector<engine::ActionId> links_;
  base::TextMap<base::Span> declared_;
};

}  // namespace rules
