// What the user asks of a build.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "project/manifest/model.h"

namespace project {

enum class Goal : uint8_t { Build, Run, Test, Bench, Install, Check };

// In which form a library is made for others.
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

  bool passes_over_cache() const { return reruns || repeat > 1; }
};

struct FeatureOptions {
  std::vector<std::string> names;
  bool with_defaults = true;
  bool all = false;             // of the chosen members
  bool of_all_members = false;  // the same, whichever are chosen
};

// For the CMake and Meson projects among the chosen members.
struct ForeignOptions {
  std::vector<std::string> options;  // NAME=VALUE
  std::vector<std::string> system;
  std::optional<BuildSystem> from;
  std::string prefix;  // to install in
};

// A manifest as `add` or `remove` would leave it.
struct Draft {
  std::string file;  // from the top
  std::string text;
};

struct Request {
  std::string start;                  // the folder of the package that the command starts in, from the top
  std::vector<std::string> packages;  // the members to act on in its place
  FeatureOptions features;
  ForeignOptions foreign;
  std::optional<Draft> draft;
  FetchOptions fetch;
  Goal goal = Goal::Build;
  bool debugs = false;  // with Goal::Run, whose name may then mean a test or a bench too
  std::vector<std::string> names;
  Library library = Library::None;
  std::string profile = "debug";
  actions::Platform platform = actions::host_platform();
  bool checks_links = true;
  std::string runner;
  TestOptions tests;
  std::function<void(std::string_view line)> print;  // for build scripts

  // For `bindgen`, in place of the package's own. A header outside the package has an absolute path.
  std::optional<Binding> only_binding;
};

// Throws CLI0001 for a name to update that is not among the build's git sources.
void check_update(const std::vector<std::string>& names, const std::vector<std::string>& known);

}  // namespace project
