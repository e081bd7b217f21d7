// Says of any path in a journal whose it is, where the user finds it, and which action made it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/build_info.h"
#include "base/text.h"

namespace audit {

struct RootedFile {
  std::string path;  // from the project's root, or absolute
  size_t source_root = 0;
  std::optional<uint32_t> maker;
};

class Places {
 public:
  // Adds source roots for this machine and for each sealed tree to the context's. Throws base::Malformed.
  // The first source root is that of the package which made `output`, or else the top's.
  explicit Places(const engine::Journal& journal, std::string_view output = {});

  const BuildInfo& context() const { return context_; }
  const std::vector<SourceRoot>& source_roots() const { return context_.source_roots; }
  // For what Tenon wrote itself, or a step made for its own use.
  size_t generated() const { return generated_; }

  // For the code that a link has compiled from bitcode, which mixes that of many packages.
  size_t link() const { return link_; }
  // The library of the toolchain's runtime that has the file, or else the given source root.
  size_t owner_of(std::string_view path, size_t source_root) const;

  RootedFile of_read(std::string_view path, uint32_t view);
  RootedFile of_input(std::string_view path, const engine::Journal::Source& source);
  // Of a text that Tenon gave to that action: the generated files that the action writes among, or else the
  // root package.
  RootedFile of_literal(std::string_view path, uint32_t entry) const;
  // That of the step which made a file in this build or an earlier one, or else its path.
  std::string_view label_of(std::string_view path);
  // Whether the file is a program or a library that ran.
  bool is_tool(const RootedFile& file, bool executable) const;

 private:
  size_t add_home(SourceRoot source_root);
  RootedFile in_source_root(std::string_view path) const;
  RootedFile of_local(std::string_view path) const;
  bool is_compiled_by(std::optional<uint32_t> maker) const;
  size_t source_root_of_action(uint32_t entry);

  const engine::Journal& journal_;
  BuildInfo context_;
  size_t top_ = 0;
  size_t generated_ = 0;
  size_t host_ = 0;
  size_t link_ = 0;
  size_t first_runtime_ = 0;
  base::TextMap<size_t> by_prefix_;
  base::TextMap<size_t> by_disk_;
  std::map<uint32_t, base::TextMap<uint32_t>> makers_;  // by view and path
  std::map<uint32_t, size_t> action_roots_;
  std::map<std::string_view, std::string_view> labels_;  // by name
};

}  // namespace audit
