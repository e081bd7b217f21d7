// A folder of archives that stands in for the network.
#pragma once

#include <optional>
#include <string>

#include "engine/reads.h"

namespace project {

// What a distdir must hold in place of a URL or a git repository.
struct SourceArchive {
  std::string name;                  // for a file; that of a git commit has no ending
  std::string path;                  // on this machine: the archive, or the folder of a commit's files
  std::optional<base::Digest> hash;  // of an archive
};

// Writes them into the folder, and changes no other file that is there. Returns their names.
std::vector<std::string> fill_distdir(const std::string& folder, const std::vector<SourceArchive>& archives);

class Distdir {
 public:
  // From the option, or else TENON_DISTDIR. With neither it holds nothing. Throws CLI0001 if it is no folder.
  Distdir(engine::Reads& reads, const std::string& option) : reads_(reads), option_(option) {}

  bool is_set() const { return !folder().empty(); }
  // Under any name, though the URL's own is tried first.
  std::optional<std::string> with_hash(const base::Digest& hash, std::string_view url) const;
  // The file that has the URL's own name, whatever it holds.
  std::optional<std::string> named_as(std::string_view url) const;
  // An archive of a git commit has the commit's id in its name.
  std::optional<std::string> of_commit(const std::string& commit) const;

 private:
  std::string folder() const;
  std::vector<std::string> files() const;

  engine::Reads& reads_;
  std::string option_;
};

}  // namespace project
