// The command line, as values.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "project/request.h"
#include "remote/trust.h"
#include "sandbox/protocol.h"

namespace cli {

enum class Colour : uint8_t { Auto, Always, Never };

// What `add` and `remove` were given.
struct SourceOptions {
  bool vendor = false;
  bool dev = false;
  bool build = false;
  bool optional = false;
  std::vector<std::string> features;
  project::ForeignOptions foreign;
  std::vector<std::string> uses;
  std::vector<std::string> targets;
  std::string subdir;
  std::string git;
  std::string url;
  std::string path;
  std::string pin = "head";
  std::string revision;
  std::optional<std::vector<std::string>> submodules;
};

struct BindOptions {
  std::string language = "lyric";
  std::string module;
  std::string library;
};

struct AuditOptions {
  std::string format = "text";
  bool all = false;
  std::string symbol;
  std::string file;
  std::string diff;
  std::string from;
  std::vector<std::string> deny;
  // For `graph`.
  bool actions = false;
  bool targets = false;
  std::vector<std::string> users;
};

struct Options {
  std::string command;  // such as "build" or "cache gc"
  std::string folder = ".";
  std::shared_ptr<base::Fd> left_folder;  // the working folder that -C made Tenon leave, if any
  std::optional<std::string> out;
  bool json = false;
  bool verbose = false;
  Colour colour = Colour::Auto;

  project::Request request;
  std::vector<std::string> target_names;
  std::string toolchain;
  std::vector<actions::Platform> targets;  // at least one; see `choose_targets`
  bool names_folder = false;               // a profile, a target or a toolchain was given
  std::optional<sandbox::Backend> backend;
  unsigned jobs = 0;  // zero for one on each processor
  bool keep_going = false;
  bool watches = false;
  std::string trace;
  std::string junit;
  bool lists_tests = false;

  std::vector<std::string> program_arguments;
  bool cxx = false;  // for `init`
  bool library = false;
  bool shared = false;
  bool only_static = false;
  std::string prefix;
  remote::Options remote;
  SourceOptions source;
  BindOptions binding;
  AuditOptions audit;
  std::string word;  // the one argument of a command such as `explain` or `add`
};

// False when the command line asked for help or the version, which has been printed. Throws CLI0001, with
// what was understood until then in `options`.
bool parse_options(int argc, char** argv, Options& options);

}  // namespace cli
