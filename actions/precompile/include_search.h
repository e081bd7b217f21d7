// Finds and reads a unit's files in its view, as the compiler will, and notes all that it looked at.
#pragma once

#include <memory>
#include <mutex>
#include <unordered_set>

#include "actions/precompile/command_parts.h"
#include "actions/precompile/index.h"
#include "actions/precompile/source_text.h"
#include "base/path.h"
#include "engine/action.h"
#include "sandbox/view.h"

namespace actions::precompile {

inline constexpr size_t most_file_bytes = size_t{8} << 20;

// A path of the compile's command, as its view knows it.
inline std::string in_view(const engine::Action& compile, std::string_view path) {
  return path.starts_with('/') ? std::string(path) : base::join(compile.folder, path);
}

// The files that scans have read. Safe for several threads.
class SourceCache {
 public:
  // Null if the file no longer has the content that the view knows.
  std::shared_ptr<const SourceText> text_of(const sandbox::Node& file, sandbox::View& view);

 private:
  std::mutex mutex_;
  std::map<base::Digest, std::shared_ptr<const SourceText>> texts_;
  size_t bytes_ = 0;
};

struct Found {
  enum class Kind : uint8_t {
    Nothing,
    File,
    Indexed,
    Other,    // another header of the toolchain, or one that Tenon wrote
    Unknown,  // a header map may have it
  };

  Kind kind = Kind::Nothing;
  const sandbox::Node* file = nullptr;
  std::string path;  // as the compiler spells it
  bool is_in_system_folder = false;
  size_t header = 0;  // in the index
};

class IncludeSearch {
 public:
  IncludeSearch(const engine::Action& compile, const CommandParts& parts, const Index& index,
                sandbox::View& view);

  Found file_at(const std::string& path);
  Found angled(std::string_view name) { return search(name, false); }
  // The folder is that of the file which has the #include.
  Found quoted(std::string_view name, std::string_view folder);

  // Whether a folder of the user's has a file that a tier would include in place of the toolchain's.
  bool shadows_standard_header();

  std::vector<const sandbox::Node*> looked_at() const { return {looked_at_.begin(), looked_at_.end()}; }

 private:
  struct Folder {
    const SearchFolder& flag;
    const sandbox::Node* node;

    bool is_toolchains() const { return node->in(sandbox::Mount::Kind::Sealed); }
  };

  sandbox::Walk walk(const std::string& path);
  bool may_have(const Folder& folder, std::string_view name);
  Found search(std::string_view name, bool is_quoted);

  const engine::Action& compile_;
  const Index& index_;
  sandbox::View& view_;
  std::vector<Folder> folders_;
  bool has_header_map_ = false;
  std::unordered_set<const sandbox::Node*> looked_at_;
};

}  // namespace actions::precompile
