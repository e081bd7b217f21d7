// The outline of a module's interface unit: its text, with a stub in place of each function body that no
// importer needs. All else stays on its line. An interface that is compiled from the outline does not change
// when such a body does, while clang's own holds a hash of each body and the whole source.
//
// Which bodies those are is a guess from the tokens, since a macro may stand for `inline`. The compiler
// checks the guess. A stub does not compile where the return type is deduced, and a reduced interface that
// has kept a stub holds `stub_mark`. In both cases the interface is compiled from the unit itself.
#pragma once

#include <string>
#include <string_view>

namespace actions {

// A name that each stub declares. The outline spells it with an escape, so its own text lacks these bytes.
inline constexpr std::string_view stub_mark = "tenon_stub_\xC3\xA9";

// Empty if the source has no such body, or cannot be compiled from another folder.
std::string outline_of(const std::string& path, std::string source);

}  // namespace actions
