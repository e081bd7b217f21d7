// What the user asks of a build, and which programs that means.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "project/manifest/model.h"

namespace project {

enum class Goal : uint8_t { Build, Run, Test, Bench, Install };

// In which form the root package's library is made for others.
enum class Library : uint8_t { None, Static, Shared };

struct FetchOptions {
  bool offline = false;
  bool locked = false;
  std::string distdir;
  std::optional<std::vector<std::string>> update;  // the git sources to resolve anew; none named means all
};

// For `test`; `bench` takes only the arguments.
struct TestOptions {
  std::vector<std::string> arguments;  // after each test's own
  std::vector<std::string> tags;       // a test must have one of these, if there are any
  std::vector<std::string> skipped_tags;
  unsigned shard = 1;
  unsigned shards = 1;
  unsigned repeat = 1;
  bool reruns = false;
  bool captures = true;
};

struct Request {
  FetchOptions fetch;
  Goal goal = Goal::Build;
  std::vector<std::string> names;
  Library library = Library::None;
  bool implies_library = false;  // it is made only because a bound module loads it
  std::string profile = "debug";
  actions::Platform platform = actions::host_platform;
  bool checks_links = true;
  std::string runner;
  TestOptions tests;
  std::function<void(std::string_view line)> print;  // for build scripts
  std::optional<actions::ToolchainKind> toolchain;
  // For `bindgen`, in place of the root's own. A header outside the package has an absolute path.
  std::optional<Binding> only_binding;
};

// Throws CLI0001 for a name to update that is not among the build's git sources.
void check_update(const std::vector<std::string>& names, const std::vector<std::string>& known);

// Whether one of its modules loads the package's shared library at run time.
bool loads_own_library(const Native& native);

// A module must never be newer than the library that it loads, so a build of the one implies the other.
Request with_implied_library(Request request, const Manifest& root);

bool has_program(const Manifest& manifest, ProgramKind kind);

// Those asked for, then those that they need.
// Throws CLI0001 for a name that the manifest lacks, or a `run` that could mean several.
std::vector<const Program*> select_programs(const Manifest& root, const Request& request);

}  // namespace project
