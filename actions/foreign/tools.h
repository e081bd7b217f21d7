// What every step of a foreign project is given beside the project's own files: the fronts of the toolchain,
// the programs of this machine, and the variables that lead to both.
#pragma once

#include <map>

#include "actions/compile/compile.h"
#include "actions/foreign/driver.h"
#include "actions/test/runner.h"

namespace actions {

struct ToolChoices {
  CompileOptions profile;  // with the flags for both languages
  Words c_flags;
  Words cxx_flags;
  Words link_flags;
  Words debug_flags;
  Stripping stripping = Stripping::None;

  bool sees_host = false;  // the compiler finds this machine's headers and libraries
  bool finds_all = false;  // so does pkg-config, and otherwise only `system`
  Words system;
  Words prefixes;  // of the dependencies, from the project's root
  Words tool_prefixes;
  Runner runner;
};

struct Tools {
  Driver driver;
  Words environment;                 // sorted
  std::vector<engine::Layer> files;  // in `inputs_folder`
  engine::ViewSpec for_compiles;     // what a compiler that Tenon starts itself must see
  engine::ViewSpec for_links;
  engine::ViewSpec for_commands;  // with this machine's programs, and without `inputs_folder`
  std::map<std::string, std::string, std::less<>> programs;  // the paths of those that were found
  bool has_runner = false;
};

// `programs` are looked for on the user's PATH. For a dynamic node, since it waits for the runtime.
Tools foreign_tools(Toolchain& toolchain, HostFiles host, const ToolChoices& choices, const Words& programs);

inline constexpr std::string_view foreign_helper = "tenon-foreign";
// The start of a command of that helper.
Words foreign_helper_command(const std::string& verb);

}  // namespace actions
