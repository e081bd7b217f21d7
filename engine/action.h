// An action: one command with its inputs, outputs, view and policy. It is plain data, and it is all that the
// engine knows of a step.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sandbox/filter.h"

namespace engine {

enum class ActionId : uint32_t {};

// An output of another action, or something inside one that is a folder.
struct Produced {
  ActionId action{};
  uint32_t output = 0;
  std::string inner;
};

struct Literal {
  std::string text;
  bool executable = false;
};

// A regular file of this machine, by its absolute path.
struct LocalFile {
  std::string path;
};

// A file that is always in the key. Its path lies below one of the view's input folders, or below the
// output folder, where the action gets a copy that it may change.
struct Input {
  using Content = std::variant<Produced, Literal, LocalFile>;

  std::string path;
  Content content;
};

// Files of this machine. What the action reads of them enters its key.
struct LocalTree {
  std::string source;
  std::shared_ptr<const sandbox::Filter> filter;
  std::string inner;  // where the source lies below the filter's root
  sandbox::Visibility visibility = sandbox::Visibility::Shown;
};

// Files of this machine that enter the key by a declared identity, and not by their content. With an empty
// identity they stay out of the key, which is right only for files that merely let a tool run.
struct SealedTree {
  std::string source;
  std::string identity;
  std::vector<std::string> libraries;  // the shared libraries in it that its programs load
};

// A folder that an action produced, or one inside it.
struct ProducedTree {
  Produced from;
  std::shared_ptr<const sandbox::Filter> filter;
  sandbox::Visibility visibility = sandbox::Visibility::Shown;
};

// One tree made of files that several actions produced.
struct AssembledTree {
  std::vector<std::pair<std::string, Produced>> files;  // sorted by path
  std::string inner;
};

struct InputFolder {};

struct Link {
  std::string target;
};

// What lies at one path of a LayeredTree, or all that an action changed in the mount of the same path.
struct Layer {
  struct Changes {
    Produced from;  // see Output::holds_changes
  };
  struct Folder {};
  struct Removal {};

  std::string path;  // within the tree
  std::variant<Changes, Produced, Literal, Link, Folder, Removal> content;

  const Produced* produced() const {
    const auto* changes = std::get_if<Changes>(&content);
    return changes != nullptr ? &changes->from : std::get_if<Produced>(&content);
  }
};

// A tree with layers over it, the lowest first. What the action reads of them enters its key. If it may be
// written, the action writes to a copy of its own.
struct LayeredTree {
  std::variant<std::monostate, LocalTree, ProducedTree> base;
  std::vector<Layer> layers;
  bool is_writable = false;
};

using TreeSource =
    std::variant<LocalTree, SealedTree, ProducedTree, AssembledTree, InputFolder, Link, LayeredTree>;

struct ViewMount {
  std::string path;  // relative to the working folder, or absolute
  TreeSource source;
};

// The trees that an action may read. Actions that share the object share its preparation.
using ViewSpec = std::vector<ViewMount>;

struct Output {
  std::string name;  // in the output folder
  bool is_folder = false;
  bool executable = false;
  std::string publish;  // where the user gets it, from the project's root: a copy, or a link to a folder
  bool copies_files = false;  // a folder whose files are published one by one, in place of the link
  // A file in which the command tells of its run. It counts as empty if it is not written, and a failure has
  // it too.
  bool is_report = false;
  bool is_optional = false;  // a file that counts as empty if it is not written
  // A folder that gets what the command changed in its writable trees, as a layer; see sandbox/layers.h.
  bool holds_changes = false;
};

// How to ask for the report, if the program holds the mark. Only a program that was built shows what it
// understands.
struct ReportRequest {
  std::string mark;
  std::vector<std::string> environment;
  std::vector<std::string> arguments;  // a run that gets these and writes no report does not count
  bool diverts_log = false;            // into the report, so it is no use while the log is streamed
};

// Of the most memory that an action needs, for when no run of it is on record.
struct MemoryGuess {
  uint64_t bytes = 0;
  uint64_t per_input_byte = 0;
};

// Limits which actions run at once on this machine, within the number of jobs: the weights of those that run
// add up to no more than the capacity. An action that weighs more than that runs alone.
struct Pool {
  uint64_t capacity = 1;
};

enum class Confinement : uint8_t {
  Sandbox,
  Network,  // no sandbox and no observer; what it fetches is pinned by its key, and so is kept
  None,     // no sandbox, no observer and no cache
};

// On a remote executor, the only files of this machine that an action can do without are libc and /bin/sh.
enum class RemoteExecution : uint8_t { Never, WithoutHostFiles, WithAnyLibc };

struct Policy {
  Confinement confinement = Confinement::Sandbox;
  RemoteExecution remote_execution = RemoteExecution::Never;
  bool cacheable = true;
  bool shareable = true;    // through a remote cache; false if making it is quicker than downloading
  bool made_once = false;   // it takes long, so a process waits for another that is running it
  bool stops_build = true;  // when it fails, unless the user asks to keep going
  bool may_fail = false;    // what it prints is its result, whatever its status

  bool is_program = false;          // see sandbox::Command
  bool is_compiler = false;         // see sandbox::Command
  bool has_fixed_paths = false;     // see sandbox::Command
  bool ignores_sizes = false;       // see sandbox::Command
  bool has_distinct_times = false;  // see sandbox::Staging
  bool is_users_command = false;    // a script chose its words, so a secret may stand in any of them
  bool prepares_folders = false;    // those of its outputs, and those above them
  bool compares_times = false;      // the tool takes files with equal text and time for one file
  bool reads_no_view = false;  // it has only exact inputs and sealed trees, so there is nothing to observe
  bool searches = false;       // the tool passes over a file that it cannot reach, and may take another

  bool is_for_discovery = false;  // only a discovery needs it; see engine/discovery.h

  // Paths in writable trees. If the command ends without one of them, it runs again in the next build.
  std::vector<std::string> expected_files;

  // For programs that may end otherwise the next time.
  bool reruns = false;   // it is not looked up; unless its result is kept, the cached one no longer counts
  unsigned repeat = 1;   // it runs so often, or until it fails
  unsigned retries = 0;  // more runs after a failure; a success among them is not cached
  int skip_status = 0;   // with which it declines to run; that is a success, and is not cached
  bool streams_log = false;      // in events, as it comes
  std::string keeps_failure_in;  // a folder among the outputs, for the files that a failed run leaves
  std::vector<ReportRequest> report_requests;  // the first that fits is made
  std::vector<std::string> program_files;      // the inputs that are searched for their marks

  std::chrono::milliseconds timeout{0};
  uint64_t priority = 0;  // microseconds added to its expected time, so that it starts earlier
  std::shared_ptr<const Pool> pool;
  uint64_t pool_weight = 1;
  // With this it is in the pool of the machine's memory instead, and weighs what it needed when it last ran.
  std::optional<MemoryGuess> memory;
  // Here it gets one more argument, outside its key: this, and the number of jobs that it may use.
  std::string threads_option;
};

class InputDiscovery;

struct Action {
  std::string name;       // unique in the build, and the same in the next
  std::string_view kind;  // a constant, for messages and the journal; the engine never compares it
  std::string label;

  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  std::vector<std::string> unkeyed_environment;
  std::string folder;  // to start in; by default the working folder
  std::string input;   // files for the standard streams, from there
  std::string output;
  std::string salt;  // what else decides the result, and is no file's content

  std::vector<Input> inputs;
  std::shared_ptr<const ViewSpec> view;
  std::vector<std::string> reads;  // paths in the view that it is sure to read
  std::vector<Output> outputs;
  std::optional<base::Digest> known_output;  // if the store has this blob, it is the one output
  Policy policy;
  const InputDiscovery* discovery = nullptr;  // see engine/discovery.h
};

// The producers of its inputs and of its view, each once, in that order.
std::vector<ActionId> producers_of(const Action& action);
// Which of its outputs is its report.
std::optional<uint32_t> report_of(const Action& action);

}  // namespace engine
