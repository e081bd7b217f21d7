// GNU ld's map, and gold's. After lists of the archive members that were taken and the sections that were
// discarded, it follows the linker script. A long name has a line to itself.
//
//   .text           0x0000000000001060      0x1a7
//    *(.text .text.*)
//    .text.a_long_name
//                   0x0000000000001149       0x77 libp.a(a.o)
//                   0x0000000000001154                main
//    *fill*         0x00000000000011c0        0xe
//
// A merged section of which nothing is left keeps its old size, at the address of whatever comes next.
#include <algorithm>
#include <array>

#include "actions/link/map/readers.h"
#include "actions/link/map/scan.h"
#include "base/text.h"

namespace actions {
namespace {

struct Entry {
  std::string_view name;
  uint64_t address = 0;
  uint64_t size = 0;
  std::string_view file;
};

bool read_numbers(std::string_view text, Entry& entry) {
  if (!scan::prefixed_hex(text, entry.address) || !scan::prefixed_hex(text, entry.size)) return false;
  scan::skip(text, " ");
  entry.file = text;
  return true;
}

// GNU ld makes these sections in one of the input files, and names that file for them.
bool is_synthetic(std::string_view name) {
  constexpr std::string_view names[] = {".interp",
                                        ".hash",
                                        ".gnu.hash",
                                        ".dynsym",
                                        ".dynstr",
                                        ".dynamic",
                                        ".dynbss",
                                        ".got",
                                        ".got.plt",
                                        ".igot.plt",
                                        ".note.gnu.build-id",
                                        ".note.gnu.property",
                                        ".relr.dyn",
                                        ".eh_frame_hdr",
                                        ".note.package"};
  return name.starts_with(".rela.") || name.starts_with(".rel.") || name.starts_with(".gnu.version") ||
         is_plt(name) || std::ranges::find(names, name) != std::end(names);
}

// By the names that gcc and clang give: .rodata.cst16, .rodata.str1.1, .rodata.main.str1.8.
bool is_merged_constants(std::string_view name) {
  if (!scan::skip(name, ".rodata")) return false;
  const auto digit_at = [&](size_t at, char least) {
    return at < name.size() && name[at] >= least && name[at] <= '9';
  };
  if (name.starts_with(".cst") && digit_at(4, '1')) return true;
  for (size_t at = name.find(".str"); at != std::string_view::npos; at = name.find(".str", at + 1)) {
    if (digit_at(at + 4, '1') && digit_at(at + 6, '1') && name[at + 5] == '.') return true;
  }
  return false;
}

bool is_script_data(std::string_view text) {
  return std::ranges::any_of(std::array{"BYTE 0x", "SHORT 0x", "LONG 0x", "QUAD 0x", "SQUAD 0x"},
                             [&](std::string_view start) { return text.starts_with(start); });
}

class Reader {
 public:
  Reader(std::string_view map, const Bytes& binary, Layout& layout)
      : rest_(map), binary_(binary), layout_(layout) {}

  void read() {
    while (!rest_.empty()) {
      const std::string_view heading = scan::line(rest_);
      if (heading.starts_with("Archive member included ")) read_members();
      if (heading == "Discarded input sections") read_discarded();
      if (heading == "Linker script and memory map" || heading == "Memory map") return read_sections();
    }
    throw base::Malformed();
  }

 private:
  // `text` ends a line. A name may hold line breaks, so it may go on.
  Owner input(std::string_view text) {
    constexpr int most_lines = 4;
    std::string_view longer = text;
    std::string_view after = rest_;
    for (int lines = 0; lines < most_lines; ++lines) {
      if (const std::optional<Owner> known = layout_.known_input(longer)) {
        rest_ = after;
        return *known;
      }
      longer = scan::through(text, scan::line(after));
    }
    return layout_.input(text);
  }

  bool read_entry(std::string_view line, Entry& entry) {
    for (size_t at = line.find(" 0x"); at != std::string_view::npos; at = line.find(" 0x", at + 1)) {
      if (!read_numbers(line.substr(at), entry)) continue;
      entry.name = base::trimmed(line.substr(0, at));
      return true;
    }
    std::string_view after = rest_;
    if (!after.starts_with("  ") || !read_numbers(scan::line(after), entry)) return false;
    entry.name = base::trimmed(line);
    rest_ = after;
    return true;
  }

  void read_members() {
    // Why it was taken begins in this column, on the next line if need be.
    constexpr size_t reason_column = 30;
    scan::line(rest_);
    for (std::string_view line = scan::line(rest_); !line.empty(); line = scan::line(rest_)) {
      if (line.starts_with(' ')) continue;
      const std::string_view name =
          rest_.starts_with(' ') ? line : base::trimmed(line.substr(0, reason_column));
      if (name.ends_with(')')) layout_.known_input(name);
    }
  }

  void read_discarded() {
    scan::line(rest_);
    for (std::string_view line = scan::line(rest_); !line.empty(); line = scan::line(rest_)) {
      Entry entry;
      if (read_entry(line, entry) && !entry.file.ends_with(" (symbol from plugin)") && entry.file != stubs)
        input(entry.file);
    }
  }

  void read_sections() {
    while (!rest_.empty()) {
      std::string_view line = scan::line(rest_);
      Entry entry;
      if (line.starts_with("  ")) {
        read_detail(line);
      } else if (line.starts_with(' ')) {
        if (read_entry(line, entry)) read_input(entry);
      } else if (!line.empty() && !line.starts_with("LOAD ")) {
        section_ =
            read_entry(line, entry) ? layout_.section(entry.name, entry.address, entry.size) : no_section;
      }
    }
  }

  // A symbol, or a command of the script.
  void read_detail(std::string_view line) {
    Entry entry;
    if (read_numbers(line, entry)) return layout_.place(section_, entry.address, entry.size, the_linker);
    if (!layout_.keeps_symbols() || section_ == no_section || is_plt(layout_.sections()[section_].name) ||
        !scan::prefixed_hex(line, entry.address) || scan::spaces(line) < 2 || base::contains(line, " = "))
      return;
    layout_.define({line, section_, owner_});
  }

  void read_input(const Entry& entry) {
    // To gold, a fill is also any constant that it writes.
    if (entry.name == "*fill*" || (entry.name == "** fill" && section_ != no_section &&
                                   layout_.sections()[section_].name.starts_with(".text")))
      return layout_.place(section_, entry.address, entry.size, nobody);
    owner_ = entry.file.empty() || entry.file == stubs || is_script_data(entry.file) ? the_linker
                                                                                     : input(entry.file);
    if (section_ == no_section) return;
    if (is_synthetic(entry.name)) {
      if (!entry.name.starts_with(".note") && entry.name != ".eh_frame_hdr") host_ = owner_;
      owner_ = the_linker;
    } else if (owner_ == host_ && entry.size != 0 && is_made_in_host(entry)) {
      owner_ = the_linker;
    }
    const bool merged = layout_.sections()[section_].is_merged || is_merged_constants(entry.name);
    layout_.place(section_, entry.address, entry.size, merged ? the_linker : owner_);
  }

  // The file may have a section of its own by these names, so only the content tells.
  bool is_made_in_host(const Entry& entry) const {
    if (entry.name == ".data.rel.ro") return elf_copies_to(binary_, entry.address);
    if (entry.name != ".eh_frame") return false;
    // A record has a length, then zero if it is a common part, or else next the distance to its code.
    const BinarySection& frames = layout_.sections()[section_];
    const Bytes content{frames.content};
    uint64_t at = entry.address - frames.address;
    const auto has_record = [&] { return at < content.all.size() && content.all.size() - at >= 12; };
    if (has_record() && content.at<uint32_t>(at + 4) == 0) at += uint64_t{4} + content.at<uint32_t>(at);
    if (!has_record() || frames.address + at - entry.address >= entry.size) return false;
    const uint64_t code = frames.address + at + 8 + content.at<int32_t>(at + 8);
    return std::ranges::any_of(layout_.sections(), [&](const BinarySection& section) {
      return is_plt(section.name) && code - section.address < section.size;
    });
  }

  static constexpr std::string_view stubs = "linker stubs";

  std::string_view rest_;
  Bytes binary_;
  Layout& layout_;
  uint32_t section_ = no_section;
  Owner owner_ = the_linker;
  Owner host_ = nobody;  // of the synthetic sections
};

}  // namespace

void read_gnu_ld_map(std::string_view map, const Bytes& binary, Layout& layout) {
  Reader(map, binary, layout).read();
}

}  // namespace actions
