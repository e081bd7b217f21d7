// What the reader of a map fills in. It turns whatever the reader says into a LinkMap whose sums hold.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "actions/link/formats/formats.h"
#include "actions/link/map.h"

namespace actions {

// Whose bytes: an index of LinkMap::inputs, or one of these.
using Owner = uint32_t;
inline constexpr Owner the_linker = UINT32_MAX;
inline constexpr Owner nobody = UINT32_MAX - 1;

// A section of the map that the binary lacks. What is placed there is dropped.
inline constexpr uint32_t no_section = UINT32_MAX;

class Layout {
 public:
  struct Symbol {
    std::string_view name;
    uint32_t section = 0;
    // Without an owner, it belongs to the piece at its address.
    std::optional<Owner> owner;
    uint64_t address = 0;
  };

  // `offered`, and every text that is given later, must outlive this.
  Layout(std::vector<BinarySection> sections, const std::vector<std::string>& offered, bool keeps_symbols);

  const std::vector<BinarySection>& sections() const { return sections_; }
  const std::vector<std::string>& offered() const { return offered_; }
  bool is_offered(std::string_view path) const { return offered_set_.contains(path); }
  // The binary's section that the map describes so. Throws if the two disagree about what is loaded.
  uint32_t section(std::string_view name, uint64_t address, uint64_t size);

  // The input that a map calls "FILE" or "FILE(MEMBER)".
  Owner input(std::string_view text);
  // The same, but only if it is known already or its file was offered.
  std::optional<Owner> known_input(std::string_view text);
  Owner add_input(std::string_view file, std::string_view member);

  // For a map that leaves out some of what the linker makes: what lies between `end` and `address` is
  // padding only if `alignment` explains it.
  void place_gap(uint32_t section, uint64_t end, uint64_t address, uint64_t alignment) {
    if (address > end) place(section, end, address - end, address - end < alignment ? nobody : the_linker);
  }
  // Bytes end where the next begin, so of those at one address the last count.
  void place(uint32_t section, uint64_t address, uint64_t size, Owner owner);

  bool keeps_symbols() const { return keeps_symbols_; }
  void define(const Symbol& symbol) {
    if (keeps_symbols_ && symbol.section != no_section) symbols_.push_back(symbol);
  }
  const std::vector<Symbol>& symbols() const { return symbols_; }

  // What no one was placed at is padding, but a section with nothing placed is the linker's.
  LinkMap finish();

 private:
  struct Span {
    uint64_t offset;
    uint64_t size;
    Owner owner;
  };

  // `open` is where the member begins, with its parenthesis.
  Owner add_named(std::string_view text, size_t open);

  std::vector<BinarySection> sections_;
  std::unordered_multimap<std::string_view, uint32_t> unclaimed_;
  std::vector<std::vector<Span>> spans_;
  const std::vector<std::string>& offered_;
  std::unordered_set<std::string_view> offered_set_;
  std::vector<LinkMap::Input> inputs_;
  std::vector<std::string_view> texts_;  // of the inputs
  std::unordered_map<std::string_view, Owner> by_text_;
  Owner last_ = 0;
  bool keeps_symbols_;
  std::vector<Symbol> symbols_;
};

}  // namespace actions
