// The map of ld64.lld. It lists symbols, not the sections of objects, so bytes that no symbol covers count as
// the linker's.
//
//   # Object files:
//   [  1] libp.a(a.o)
//   # Sections:
//   0x100000620  0x0000012E  __TEXT  __text
//   # Symbols:
//   0x100000620  0x00000030  [  1] _main
//   <<dead>>     0x0000000B  [  1] _unused
#include <algorithm>
#include <charconv>

#include "actions/link/map/readers.h"
#include "actions/link/map/scan.h"

namespace actions {
namespace {

bool read_file_number(std::string_view& text, size_t& number) {
  if (!scan::skip(text, "[")) return false;
  scan::spaces(text);
  text = {std::from_chars(text.begin(), text.end(), number).ptr, text.end()};
  return scan::skip(text, "] ");
}

bool read_number(std::string_view& text, uint64_t& number) {
  return scan::prefixed_hex(text, number) && scan::skip(text, "\t");
}

// The map gives their entries to the files that define the symbols.
bool is_stubs(std::string_view section) { return section == "__stubs" || section == "__la_symbol_ptr"; }

class Reader {
 public:
  Reader(std::string_view map, Layout& layout) : rest_(map), layout_(layout) {}

  void read() {
    read_files();
    read_sections();
    while (!rest_.empty()) read_symbol(scan::line(rest_));
    for (const Section& section : sections_) {
      const BinarySection& whole = layout_.sections()[section.index];
      layout_.place_gap(section.index, section.end, whole.address + whole.size, 1);
    }
  }

 private:
  struct File {
    std::string_view name;
    std::optional<Owner> owner;  // found on first use, since a library is no input
  };
  struct Section {
    uint32_t index;
    uint64_t address;
    uint64_t end;  // of what has been placed
  };

  std::string_view next_line() {
    if (rest_.empty()) throw base::Malformed();
    return scan::line(rest_);
  }

  void read_files() {
    while (next_line() != "# Object files:") {
    }
    for (std::string_view line = next_line(); line != "# Sections:"; line = next_line()) {
      std::string_view name = line;
      if (size_t number = 0; read_file_number(name, number) && number == files_.size()) {
        files_.push_back({name, number == 0 ? std::optional(the_linker) : std::nullopt});
      } else if (!files_.empty()) {
        // A name may hold a line break.
        files_.back().name = scan::through(files_.back().name, line);
      }
    }
  }

  void read_sections() {
    for (std::string_view line = next_line(); line != "# Symbols:"; line = next_line()) {
      uint64_t address = 0;
      uint64_t size = 0;
      if (!read_number(line, address) || !read_number(line, size)) continue;
      const uint32_t index = layout_.section(line.substr(line.find('\t') + 1), address, size);
      if (index != no_section && size != 0) sections_.push_back({index, address, address});
    }
    std::ranges::sort(sections_, {}, &Section::address);
  }

  Owner owner_of(size_t number) {
    if (number >= files_.size()) throw base::Malformed();
    File& file = files_[number];
    if (!file.owner) file.owner = layout_.input(file.name);
    return *file.owner;
  }

  void read_symbol(std::string_view line) {
    uint64_t address = 0;
    uint64_t size = 0;
    size_t file = 0;
    const bool is_dead = scan::skip(line, "<<dead>>\t");
    if ((!is_dead && !read_number(line, address)) || !read_number(line, size) ||
        !read_file_number(line, file))
      return;
    const auto after = std::ranges::upper_bound(sections_, address, {}, &Section::address);
    if (is_dead || after == sections_.begin()) {
      owner_of(file);
      return;
    }
    Section& section = *std::prev(after);
    const BinarySection& whole = layout_.sections()[section.index];
    if (is_stubs(whole.name)) return;
    const Owner owner = owner_of(file);
    if (size != 0) {
      layout_.place_gap(section.index, section.end, address, whole.alignment);
      layout_.place(section.index, address, size, line.starts_with("literal string: ") ? the_linker : owner);
      section.end = std::max(section.end, address + size);
    }
    if (scan::skip(line, "_")) layout_.define({line, section.index, owner});
  }

  std::string_view rest_;
  Layout& layout_;
  std::vector<File> files_;
  std::vector<Section> sections_;
};

}  // namespace

void read_ld64_map(std::string_view map, Layout& layout) { Reader(map, layout).read(); }

}  // namespace actions
