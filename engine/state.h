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
//     comments   number of a path that only planning read, digest of the file without its comments
//   tail         the head's checksum
//     plan       empty unless the build saved its graph; then one text with the numbers of the paths that
//                planning read whole, of those whose shape it read, of its commented files with their
//                digests, and of C++ sources with what their lines say of modules
//     lists      texts of numbers of paths; actions that rest on the same paths share one
//     records    the action's name; one text with its first key, the origin of its view and its result; the
//     list of
//                the project's paths, and that of the machine's
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/snapshot.h"
#include "base/text.h"
#include "engine/module_lines.h"
#include "engine/result.h"

namespace engine {

// Of an action that this build looked up in a cache, or ran.
struct Record {
  base::Digest first_key;
  base::Digest origin;  // of its view
  std::shared_ptr<const Result> result;
  base::FileStates project;
  base::FileStates machine;
};

struct LastRecord {
  base::Digest first_key;
  base::Digest origin;
  std::shared_ptr<const Result> result;
  bool holds = false;  // none of its paths has changed since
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

// The paths that planning rested on.
struct PlanReads {
  base::FileStates whole;
  base::FileStates shapes;  // of a file only its type and executable bit count, and of a listing its entries
  // With the digest of each file without its comments; see engine/comments.h.
  std::map<const base::FileState*, base::Digest> commented;
  std::vector<std::pair<const base::FileState*, ModuleLines>> sources;
};

class Reads;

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

  // The same, if only the comments of files have changed; see Reads::commented_text. The state file stays as
  // it is, so the next build reads those files again.
  std::optional<std::string_view> answer_despite_comments() const;
  // The same, whatever has changed.
  std::optional<std::string_view> last_answer() const { return last_answer_; }

  // Reads the tail, and lets the snapshot take the stamps and digests of the files that have not changed. The
  // functions below come after it, and are safe for several threads.
  void open(base::Snapshot& snapshot);

  std::optional<LastRecord> record(std::string_view name) const;
  // Nullopt if the action has no record.
  std::optional<bool> record_holds(std::string_view name) const;
  // Whether its record holds, and this build has found none of its paths to change.
  bool is_current(std::string_view name) const;
  bool has_outdated_record() const;

  // Whether the last build had this request, saved its graph, and would be planned the same
  // now. `reads` then gets all that its planning rested on.
  bool plan_holds(Reads& reads, bool ignores_comments) const;

  // `answer` is left out when the same request would have to do something again. `records` take the place of
  // the last build's, and all others that hold are kept.
  void save(const std::optional<std::string>& answer, bool has_graph, const Variables& variables,
            const PlanReads& read, const Records& records, const std::string& staging) const;

 private:
  struct Entry;
  struct Head;
  class Tables;

  struct List {
    std::string_view numbers;
    bool holds = true;
  };

  struct SavedRecord {
    std::string_view name;
    std::string_view rest;
    std::array<size_t, 2> lists{};
  };

  static Head decode_head(std::string_view bytes);
  std::string author() const;
  void read_head();
  bool look_at_entries();
  bool variables_hold() const;
  void read_tail();
  bool holds(const SavedRecord& record) const;
  std::string encode_records(const Records& records, Tables& tables) const;

  std::string root_;
  std::string path_;
  std::string request_;
  base::Fd file_;
  std::string head_;
  std::vector<Entry> entries_;
  std::optional<std::string_view> answer_;
  std::optional<std::string_view> last_answer_;  // to this request
  std::vector<std::pair<std::string_view, std::string_view>> variables_;
  std::map<size_t, base::Digest> commented_;

  std::optional<base::MappedFile> tail_;
  std::vector<std::atomic<const base::FileState*>> made_;  // for each entry, once the snapshot has taken it
  std::unordered_map<std::string_view, size_t> by_path_;   // the entries that hold
  std::string_view plan_;
  std::vector<List> lists_;
  std::vector<SavedRecord> records_;
  std::unordered_map<std::string_view, const SavedRecord*> by_name_;
};

}  // namespace engine
