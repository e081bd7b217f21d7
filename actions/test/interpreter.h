// Finds the program of this machine that runs a test's command, and what that program needs to see.
#pragma once

#include <string>
#include <vector>

#include "engine/engine.h"

namespace actions {

struct Interpreted {
  std::vector<std::string> command;  // its first word is absolute, unless that is a binary among the data
  std::vector<std::string> folders;  // beyond those that HostFiles::add_program shows
};

// The command starts with an absolute path, or with the path of one of `data`. A script gets the interpreter
// of its `#!` line, or else /bin/sh, and a shell's script in `data` loses a byte-order mark and CRLF. A shim
// of pyenv gives way to the program that it would choose in the project's folder. Throws TST0005, and what
// Engine::read throws.
Interpreted interpret(std::vector<std::string> command, std::vector<engine::Input>& data,
                      engine::Engine& engine);

}  // namespace actions
