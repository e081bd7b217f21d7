// A foreign project as a library and as a maker of programs, in the infos that Tenon's own targets take.
#pragma once

#include "rules/foreign/usage.h"

namespace rules {

// These are for dynamic nodes.
CompileInfo foreign_compile_info(const Target& project, const Usage& usage);
LinkPart foreign_link_info(const SourceInfo& info, const Usage& usage, const Context& context);
// Of a program that a script has named. Throws BLD0015.
Linked foreign_program(const Target& program, Steps& steps);

// The node of a program or a library, by the name of its target or of its file. Null if there is none.
ninja::Node* node_named(const std::string& name, const Steps& steps);
// The nodes of all programs.
ninja::Nodes programs_of(Steps& steps);

}  // namespace rules
