// The state file, which lets a build skip what has not changed. Without it a build is slower, never wrong.
//
// A build with nothing to do must take a few milliseconds, so the file has two parts, and such a build reads
// only the head. The head holds the stamp of every path that the last build rested on, the variables that it
// read, and its answer. If one pass of `stat` finds them all the same, that answer stands. The tail says, for
// each action, which of those paths its result rests on, so that after an edit only the affected actions
// compute a second key. The whole is ignored if another Tenon wrote it, or wrote it for another folder.
//
// Both parts are in the encoding of base/bytes.h, each with its own checksum. Each list starts with its
// length.
//
//   8 bytes      the size of the head
//   head         author (the project's root, and the path and stamp of Tenon's executable), request, whether
//                there is an answer, answer
//     variables  name, digest of the value
//     paths      path with a final NUL, whether its stamp can be trusted, stamp, digest if it is known
//   tail         the head's checksum
//     lists      lists of numbers of paths; actions that rest on the same paths share one
//     records    each after a true flag, with a false one at the end: the action's name, first key, origin of
//                its view, result, list of the project's paths, list of the machine's paths
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/snapshot.h"
#include "base/text.h"
#include "engine/result.h"

namespace engine {

struct Record {
  base::Digest first_key;
  base::Digest origin;  // of its view
  std::shared_ptr<const Result> result;
  // Null when one of the paths has changed since.
  std::shared_ptr<const base::FileStates> project;
  std::shared_ptr<const base::FileStates> machine;

  bool still_holds() const { return project && machine; }
};

// By the name of the action.
using Records = base::TextMap<Record>;

using Variables = std::map<std::string, std::optional<std::string>>;

// Variables that are not in the environment, where no name starts with `=`.
inline constexpr std::string_view cpu_variable = "=cpu";
inline constexpr std::string_view folder_variable = "=cwd";
inline constexpr std::string_view glibc_variable = "=glibc";
// Before a command line. The value is the command's status, a line break, and what it printed.
inline constexpr std::string_view command_variable = "=run ";
std::optional<std::string> current_value(const std::string& variable);

class State {
 public:
  // Reads the file and looks at every path in it. `request` is all that the user asked for.
  State(std::string root, std::string path, std::string request);

  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  // Each path that a state file's build looked at, also in actions that failed, with the stamp that it had.
  // None if the file is absent or damaged.
  static std::vector<std::pair<std::string, base::Stamp>> paths_in(const std::string& file);

  const std::string& root() const { return root_; }
  const std::string& path() const { return path_; }
  // What the last build answered, if it was this request and nothing has changed.
  std::optional<std::string_view> answer() const { return answer_; }

  // Gives the snapshot the digests of the files that have not changed, and returns the records.
  Records restore(base::Snapshot& snapshot);

  // `answer` is left out when the same request would have to do something again.
  void save(const std::optional<std::string>& answer, const Variables& variables,
            const base::FileStates& read, const Records& records, const std::string& staging) const;

 private:
  struct Entry;
  struct Head;

  static Head decode_head(std::string_view bytes);
  std::string author() const;
  void read_head();
  bool look_at_entries();

  std::string root_;
  std::string path_;
  std::string request_;
  base::Fd file_;
  std::string head_;
  std::vector<Entry> entries_;
  std::optional<std::string_view> answer_;
};

}  // namespace engine
