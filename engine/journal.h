// The record of one build: for each action, all that its key was made of, and what it gave.
//
// Nothing here decides a result: the journal serves `audit`, `why` and `verify`, and orders work by how long
// it last took. A large build has thousands of actions that read the same headers with the same flags, and an
// edit changes few of them. So texts and file infos are numbered in two tables that only grow, and the next
// build carries an action's invocation over as bytes, without decoding it.
//
// The file is one block with a checksum, in the encoding of base/bytes.h. Each list starts with its length.
//
//   format, build number, time, the caller's context, the size of both tables when they were last compacted
//   words        texts
//   file infos   word of the path, type, three flags; then a digest or a link's target, if it has one
//   entries      name, kind, label, outcome, two build numbers, microseconds, key, invocation, the invocation
//                before that, whether that one failed, links, peak memory
//   views        lists of places: path, identity, source
//   products     path, entry
//   older        path, number of the build whose journal has it (see journal_pack.h)
//
// An invocation and the links are each nested as one text:
//
//   invocation   four lists of words (arguments, environment, settings, sources), two lists of file infos
//                (inputs, reads), three flags
//   links        a source for each input; for each output its name, published path, whether it is a folder,
//                digest and size; without outputs the digest of the log; the view
//   source       one more than the entry that made it, or 0; the output's number; a path
//
// A build from a saved graph does not read that file. It writes a second journal, with only the entries that
// have changed since the first was written, and with only the outputs in their links. Its context is the
// first one's checksum, and readers get both as one.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/events.h"
#include "engine/file_info.h"

namespace engine {

// An output that the user knows by its path.
struct Product {
  std::string path;
  ActionId action{};
};

// Its texts live as long as it does. Whatever takes encoded bytes throws base::Malformed.
class Journal {
 public:
  using Texts = std::vector<std::string_view>;

  struct Invocation {
    Texts arguments;
    Texts environment;
    Texts settings;                // what else is in the first key, each as "NAME=value"
    Texts sources;                 // the paths that it was sure to read
    std::vector<uint32_t> inputs;  // file infos
    std::vector<uint32_t> reads;
    bool observed = true;  // otherwise `reads` is all that it could see, or is not whole
    bool depends_on_location = false;
    bool kept = true;  // whether its result could be used again
  };

  // Where an input or a mount came from. With neither a maker nor a path, it was a literal.
  struct Source {
    std::optional<uint32_t> maker;
    uint32_t output = 0;
    std::string_view path;  // inside that output; with no maker, an absolute one
  };

  struct Made {
    std::string_view name;
    std::string_view published;
    bool is_folder = false;
    base::Digest digest;
    uint64_t size = 0;
  };

  // What ties an action to the others of this build.
  struct Links {
    uint32_t view = 0;
    std::vector<Source> inputs;
    std::vector<Made> outputs;
    base::Digest said;  // of its log, if it has no outputs
  };

  // A produced file or tree, or a sealed tree, in a view.
  struct Place {
    std::string_view path;
    Source source;
    std::string_view identity;  // of a sealed one
  };

  struct Entry {
    std::string_view name;
    std::string_view kind;
    std::string_view label;
    Event::Kind outcome = Event::Kind::Needed;  // when it last was not up to date
    uint64_t changed = 0;                       // in which build that was
    uint64_t needed = 0;                        // the last build that it was part of
    uint64_t microseconds = 0;                  // that it last ran for
    base::Digest key;
    std::string_view invocation;  // empty if the action was never looked up
    std::string_view before;      // the invocation that this one replaced in this build
    bool failed_before = false;
    std::string_view links;    // empty unless it ended in this build
    uint64_t peak_memory = 0;  // bytes, when it last ran here
  };

  // Stands for the last build in which any action was not up to date.
  static constexpr std::string_view latest_work{};

  Journal() = default;
  Journal(Journal&&) = default;
  Journal& operator=(Journal&&) = default;
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal() = default;

  static Journal decode(std::string bytes);
  std::string encode() const;
  // From a folder of journals: the newest, or the one that vouches for a product. Nullopt if it is missing
  // or damaged.
  static std::optional<Journal> newest(const std::string& folder);
  static std::optional<Journal> of_product(const std::string& folder, std::string_view product);
  static std::string newest_path(const std::string& folder) { return folder + "/last"; }

  static std::string changes_path(const std::string& folder) { return folder + "/changes"; }
  // The changes to the folder's whole journal so far, which are none if there is no file of them.
  static Journal changes_in(const std::string& folder);
  // The entries that have links, and no change, were last needed in the build `needed`.
  void apply(const Journal& changes, uint64_t needed);
  static std::optional<Journal> without_changes(const std::string& folder);

  Invocation invocation(std::string_view encoded) const;
  Links links(uint32_t entry) const;
  const FileInfo& file_info(uint32_t number) const { return file_infos_[number].file_info; }
  size_t file_info_count() const { return file_infos_.size(); }

  uint32_t add(const FileInfo& file_info);
  std::string_view add(const Invocation& invocation);
  std::string_view add(const Links& links);
  std::string_view keep(std::string text) { return storage_.emplace_back(std::move(text)); }
  // Drops the texts and file infos that no invocation names, once there are many.
  void compact();

  uint64_t build = 0;   // counts from 1
  int64_t time = 0;     // seconds since 1970
  std::string context;  // the caller's
  // The build's actions at their ids, then those that only earlier builds had.
  std::vector<Entry> entries;
  std::vector<std::vector<Place>> views;
  std::map<std::string, uint32_t, std::less<>> products;  // entries, by the path that the user knows
  std::map<std::string, uint64_t, std::less<>> older;     // the builds that vouch for other products

 private:
  struct KnownFileInfo {
    FileInfo file_info;
    uint32_t word = 0;
    uint32_t previous = 0;  // one more than the number of the path's previous FileInfo, or 0
  };

  uint32_t word(std::string_view text);
  std::string_view add_from(const Journal& other, std::string_view invocation);

  std::deque<std::string> storage_;
  Texts words_;
  std::vector<KnownFileInfo> file_infos_;
  std::vector<uint32_t> last_file_infos_;                   // for each word, as `previous`
  std::unordered_map<std::string_view, uint32_t> numbers_;  // made when it is first needed
  size_t compact_size_ = 0;
};

}  // namespace engine
