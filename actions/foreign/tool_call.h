// Tells which edges of a build.ninja compile, archive or link with Tenon's toolchain, from their shell
// commands. Whatever is in any doubt is none of these, and so runs through the shell.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "actions/foreign/driver.h"

namespace actions {

struct ToolCall {
  enum class Kind : uint8_t { Compile, Archive, Link };

  Kind kind = Kind::Compile;
  bool is_cxx = false;
  std::string output;          // paths are as the command spells them
  std::string import_library;  // of a link for Windows
  Words arguments;             // without those two, and without a depfile; of an archive, its members
  std::string before;          // shell commands around an archive or a link
  std::string after;
  std::string map;  // that a link asks for; Tenon's own option comes later, and so wins

  bool is_shared() const { return makes_shared_library(arguments); }
};

struct EdgeCommand {
  std::string folder;  // that it starts in
  std::string command;
  std::string response_file;
  std::string response;
};

std::optional<ToolCall> read_tool_call(const EdgeCommand& edge);

}  // namespace actions
