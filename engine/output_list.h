// What Tenon has put in out/, so that it can remove exactly that.
//
// The file is a row of checksummed records, each with a path, its maker and whether it is a link. The last
// record of a path counts. A record is appended before its file appears, so a build that is killed leaves
// no file that the list lacks. Reading stops at the first damaged record.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/text.h"
#include "engine/folders.h"

namespace engine {

// Paths start at the project's root, and lie in out/.
class OutputList {
 public:
  struct Item {
    std::string maker;     // the caller's word for what makes it; empty if it gave none
    bool is_link = false;  // or a folder that is removed whole
    bool operator==(const Item&) const = default;
  };
  using Items = std::map<std::string, Item>;

  static constexpr std::string_view path = "out/.outputs";

  explicit OutputList(Folders folders);

  const Items& items() const { return items_; }

  // Says that this build may publish the output, and what makes it.
  void declare(const std::string& output, const std::string& maker);
  bool is_declared(const std::string& output) const { return makers_.contains(output); }
  // From any thread, before the file or the link appears.
  void add(const std::string& output, bool is_link);
  // Removes these from the disk and from the list, with the folders that this empties. It follows no link.
  void remove(const std::vector<std::string>& outputs);
  // From any thread: removes the output if it is listed, and saves the list.
  void discard(const std::string& output);
  // Lists what was there before the list was.
  void adopt(const std::string& output, Item item) { items_[output] = std::move(item); }
  // Writes the file anew, after `remove` or `adopt`.
  void save();

 private:
  void append(const std::string& output, const Item& item);
  // False if a link lies on the way to it.
  bool remove_from_disk(const std::string& output, bool is_link) const;

  Folders folders_;
  std::string file_;
  base::Fd appending_;
  size_t size_ = 0;  // of the whole records in the file
  std::mutex mutex_;
  Items items_;
  base::TextMap<std::string> makers_;
};

}  // namespace engine
