// Fills an audit's steps, files and origins: from the action that made the output, back through all that it
// read, down to the sources.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "audit/places.h"
#include "audit/subject.h"

namespace audit {

class Lineage {
 public:
  // A file that a step was given or read, under the name that its command knows.
  struct Use {
    std::string_view name;
    Index file = 0;
    uint64_t size = 0;  // if an action made it
  };

  // `link` is the subject's entry, or that of the link of the program that it was made from.
  Lineage(const Subject& subject, uint32_t link, Audit& audit);

  Index link() const { return link_; }

  const Places& places() const { return places_; }
  // The origin for a source root, which is added to the audit when it is first asked for.
  Index origin(size_t source_root);
  Index origin_of_path(std::string_view path);

  const std::vector<Use>& inputs(Index step) const { return inputs_[step]; }
  // Of that link: its inputs and what it read.
  const std::vector<Use>& uses() const { return uses_; }

  // Which of those a path of that step led to, by the links that it crossed then.
  std::optional<Index> resolve(std::string_view path) const;
  // The file that a step was sure to read.
  std::optional<Index> source_of(Index step) const { return sources_[step]; }

  // When no more origins will be asked for.
  void connect_origins();

 private:
  Index step(uint32_t entry);
  void fill(Index step, uint32_t entry);
  Index file(const RootedFile& rooted, const engine::FileInfo& file_info);
  std::optional<base::Digest> sealed_digest(const RootedFile& rooted);
  void add_fetch_record(const SourceRoot& source_root, Origin& origin);

  const engine::Journal& journal_;
  const std::string& root_;
  Audit& audit_;
  Places places_;
  std::map<size_t, Index> origins_;
  std::vector<uint32_t> entries_;            // of each step
  std::vector<std::optional<Index>> steps_;  // of each entry
  std::vector<std::optional<Index>> files_;  // of each file info that was read
  base::TextMap<Index> by_path_and_digest_;
  std::vector<std::vector<Use>> inputs_;
  std::vector<std::optional<Index>> sources_;
  Index link_ = 0;
  std::string_view folder_;  // that the link started in
  std::vector<Use> uses_;
  base::TextMap<Index> used_;
  base::TextMap<std::string_view> crossed_;
  std::optional<bool> has_same_toolchain_;
};

}  // namespace audit
