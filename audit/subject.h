// Finds an output that was built, and the journal that vouches for it.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "engine/folders.h"
#include "engine/journal.h"

namespace audit {

struct Subject {
  engine::Folders folders;
  std::string path;  // from the project's root, where the build put it
  std::string file;  // absolute, where the user has it
  engine::Journal journal;
  uint32_t entry = 0;
  std::string cache_folder;  // whose store may still have the objects
};

// The outputs of one folder of out/, for finding those that installed files are copies of.
class Subjects {
 public:
  Subjects(const engine::Folders& folders, const std::string& folder);
  Subjects(const Subjects&) = delete;
  Subjects& operator=(const Subjects&) = delete;
  ~Subjects();

  // An install step may have changed the copy's run path. The subject lasts until the next call.
  const Subject* of_copy(std::string_view name, std::string_view bytes);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// From the project's root: the file of symbols that lies beside it. Empty if there is none.
std::string split_symbols_of(const Subject& subject);

// The journals of out/PROFILE/TRIPLE, from the project's root.
std::string journals_in(const std::string& folder);

// `word` is the name of an output in `folder`, or a path from `start`: any output's, or that of a copy of
// one. With no word, the folder must have one program or library. Throws AUD0001 if no journal knows it.
Subject find_subject(const engine::Folders& folders, const std::string& folder, const std::string& start,
                     const std::string& word);

// Throws AUD0002 unless `bytes` are what the build made.
void require_unchanged(const Subject& subject, std::string_view bytes);
// The same for the folder's outputs of these names, or else for those of its last build.
void require_unchanged(const engine::Folders& folders, const std::string& folder,
                       const std::vector<std::string>& names);

}  // namespace audit
