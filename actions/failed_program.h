// What to tell the user of a command that failed, and of a test or a bench above all.
#pragma once

#include "engine/engine.h"

namespace actions {

// "failed with status 3".
std::string how_it_ended(const sandbox::Exit& exit, const engine::Policy& policy);

// TST0001, with what the sandbox kept from the program.
base::Diagnostic failed_program(const engine::Action& action, const engine::Result& result,
                                const engine::Folders& folders);

}  // namespace actions
