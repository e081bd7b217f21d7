// Says of any path in a journal whose it is, where the user finds it, and which action made it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/context.h"
#include "base/text.h"

namespace audit {

struct Located {
  std::string path;  // from the project's root, or absolute
  size_t home = 0;
  std::optional<uint32_t> maker;
};

class Places {
 public:
  // Adds homes for this machine and for each sealed tree to the context's. Throws base::Malformed.
  explicit Places(const engine::Journal& journal);

  const Context& context() const { return context_; }
  const std::vector<Home>& homes() const { return context_.homes; }
  // For what Tenon wrote itself, or a step made for its own use.
  size_t generated() const { return generated_; }

  Located of_read(std::string_view path, uint32_t view);
  Located of_input(std::string_view path, const engine::Journal::Source& source);
  // That of the step which made a file in this build or an earlier one, or else its path.
  std::string_view label_of(std::string_view path);
  // Whether the file is a program or a library that ran.
  bool is_tool(const Located& file, bool executable) const;

 private:
  size_t add_home(Home home);
  Located in_home(std::string_view path) const;
  Located of_local(std::string_view path) const;
  size_t home_of_action(uint32_t entry);

  const engine::Journal& journal_;
  Context context_;
  size_t generated_ = 0;
  size_t host_ = 0;
  base::TextMap<size_t> by_prefix_;
  base::TextMap<size_t> by_disk_;
  std::map<uint32_t, base::TextMap<uint32_t>> makers_;  // by view and path
  std::map<uint32_t, size_t> action_homes_;
  std::map<std::string_view, std::string_view> labels_;  // by name
};

}  // namespace audit
