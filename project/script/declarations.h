// What a build script declared, beyond the keys that it added to its package's library.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "project/manifest/model.h"

namespace project {

struct Package;

inline constexpr std::string_view script_name = "build.star";

// Sources of the library with include folders, defines and flags of their own.
struct CLibrary {
  Text name;
  Native native;
};

struct HostTool {
  std::string path;
};

// A script's own tool, which is a Program whose only layer is the plain one, or a program of some manifest.
struct BuiltProgram {
  const Program* program = nullptr;
  bool is_for_build = true;          // for this machine, whatever the build is for
  const Package* foreign = nullptr;  // the CMake or Meson project that makes it
};

using RunWord = std::variant<std::string, BuiltProgram, HostTool>;

// A run that is a CMake project, built step by step and installed in the run's one folder. The run's command
// has the options, as NAME=VALUE.
struct CMakeRun {
  std::string source;
  std::vector<std::string> system;
  std::vector<std::string> expected;  // paths in the installation
};

struct Run {
  base::Span span;
  size_t order = 0;
  std::string label;
  std::vector<RunWord> command;
  std::vector<RunWord> inputs;
  std::vector<std::string> outputs;  // these three are names in @gen
  std::vector<std::string> output_folders;
  std::optional<std::string> output;
  std::optional<std::string> input;
  std::optional<std::string> folder;
  std::vector<std::pair<std::string, std::string>> environment;
  bool publishes = false;  // its outputs are also put beside the programs
  bool sees_dependencies = false;
  bool is_parallel = false;
  std::optional<CMakeRun> cmake;
};

struct Write {
  Text name;
  std::string text;
  size_t order = 0;
};

struct Declarations {
  std::vector<CLibrary> c_libraries;
  std::vector<std::shared_ptr<const Program>> tools;             // shared by copies, since runs point to them
  std::vector<std::shared_ptr<const Program>> foreign_programs;  // likewise
  std::vector<BuiltProgram> programs;                            // those and the others that it named
  std::vector<Run> runs;
  std::vector<Write> writes;
  std::set<std::string, std::less<>> trees;  // that its runs see
  std::vector<base::Diagnostic> warnings;

  // For the `order` of a new run, write or tool.
  size_t count() const { return tools.size() + runs.size() + writes.size(); }
};

}  // namespace project
