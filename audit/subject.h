// Finds an output that was built, and the journal that vouches for it.
#pragma once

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
};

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
