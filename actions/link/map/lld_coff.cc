// The two maps of LLD for Windows. That of -lldmap has the *chunks*, which are the sections of objects, but
// calls an archive's member by its name alone, and leaves out what the linker makes. That of -map has the
// symbols, each with the stem of its archive:
//
//   00001410 00000052    16         util.o:(.text)
//
//    0001:00000410       dep_util                   0000000140001410     libdep:util.o
//
// Unwind tables, strings and debug data have no symbols. If several archives have a member of that name, such
// a chunk goes to the first whose member has a section of its name and size that is not spoken for.
#include <algorithm>
#include <map>
#include <utility>

#include "actions/link/map/lld_table.h"
#include "actions/link/map/readers.h"
#include "base/path.h"

namespace actions {
namespace {

struct Chunk {
  uint32_t section = 0;
  uint64_t address = 0;
  uint64_t size = 0;
  uint64_t alignment = 0;
  std::string_view file;
  std::string_view name;
  std::string_view stem;  // of its archive, if a symbol says
  std::optional<Owner> owner;
};

struct Symbol {
  std::string_view name;
  uint64_t address = 0;
  std::string_view origin;
};

std::vector<Chunk> read_chunks(std::string_view map, Layout& layout) {
  if (!map.starts_with("Address  Size     Align Out     In      Symbol\n")) throw base::Malformed();
  using Table = LldTable<3>;
  Table table(map);
  std::vector<Chunk> chunks;
  uint32_t section = no_section;
  for (Table::Row row; table.read(row);) {
    const auto [address, size, digits] = row.numbers;
    if (row.kind == Table::Kind::Section) {
      // The binary may hold less of its name.
      const auto found = std::ranges::find(layout.sections(), address, &BinarySection::address);
      if (found == layout.sections().end() || found->size != size) throw base::Malformed();
      section = static_cast<uint32_t>(found - layout.sections().begin());
    } else if (const std::string_view file = row.file(); row.kind == Table::Kind::Input) {
      if (section == no_section || file.empty()) throw base::Malformed();
      // This column is decimal.
      uint64_t alignment = 0;
      for (int shift = 16; shift >= 0; shift -= 4) alignment = alignment * 10 + (digits >> shift & 0xfU);
      chunks.push_back({section, address, size, alignment, file,
                        row.text.substr(file.size() + 2, row.text.size() - file.size() - 3)});
    }
  }
  return chunks;
}

std::vector<Symbol> read_symbols(std::string_view map) {
  constexpr std::string_view base_heading = "\n Preferred load address is ";
  const size_t heading = map.find(base_heading);
  const size_t first = map.find("Publics by Value", heading);
  if (first == std::string_view::npos) throw base::Malformed();
  uint64_t image_base = 0;
  std::string_view rest = map.substr(heading + base_heading.size());
  scan::hex(rest, image_base);
  std::vector<Symbol> symbols;
  for (rest = map.substr(first); !rest.empty();) {
    std::string_view line = scan::line(rest);
    // A name may hold a line break.
    if (!line.empty() && !line.starts_with(' ') && !symbols.empty()) {
      symbols.back().origin = scan::through(symbols.back().origin, line);
      continue;
    }
    uint64_t number = 0;
    if (!scan::hex(line, number) || !scan::skip(line, ":") || !scan::hex(line, number)) continue;
    scan::spaces(line);
    Symbol symbol{.name = line.substr(0, line.find(' '))};
    line.remove_prefix(symbol.name.size());
    if (!scan::hex(line, symbol.address) || !scan::skip(line, "     ")) continue;
    symbol.address -= image_base;
    symbol.origin = line;
    symbols.push_back(symbol);
  }
  return symbols;
}

// `chunks` are in the order of their addresses.
Chunk* chunk_at(std::vector<Chunk>& chunks, uint64_t address) {
  const auto after = std::ranges::upper_bound(chunks, address, {}, &Chunk::address);
  if (after == chunks.begin()) return nullptr;
  Chunk& chunk = *std::prev(after);
  return address - chunk.address < chunk.size ? &chunk : nullptr;
}

void define_symbols(const std::vector<Symbol>& symbols, std::vector<Chunk>& chunks, Layout& layout) {
  for (const Symbol& symbol : symbols) {
    // The rest stand for imports.
    if (chunk_at(chunks, symbol.address) == nullptr && !symbol.origin.starts_with('<')) continue;
    const auto section = std::ranges::find_if(layout.sections(), [&](const BinarySection& candidate) {
      return symbol.address - candidate.address < candidate.size;
    });
    if (section == layout.sections().end()) continue;
    layout.define({symbol.name, static_cast<uint32_t>(section - layout.sections().begin()),
                   symbol.origin.starts_with('<') ? std::optional(the_linker) : std::nullopt,
                   symbol.address});
  }
}

// Finds the archive of each chunk.
class Archives {
 public:
  Archives(const ReadArchive& read_archive, Layout& layout) : layout_(layout) {
    std::unordered_set<std::string_view> seen;
    for (const std::string& path : layout.offered()) {
      if ((!path.ends_with(".a") && !path.ends_with(".lib")) || !seen.insert(path).second) continue;
      const std::vector<Member> members = read_members(read_archive ? read_archive(path) : "");
      if (members.empty()) unread_.emplace(stem_of(path), path);
      for (const Member& member : members) {
        std::vector<Holder>& holders = holders_[member.name];
        if (holders.empty() || holders.back().archive != path) holders.push_back({path});
        holders.back().objects.push_back(member.bytes);
      }
    }
  }

  // For those with a stem first, so that the holders which were taken come first, in the linker's order.
  Owner owner_of(const Chunk& chunk) {
    if (layout_.is_offered(chunk.file) && chunk.stem.empty()) return layout_.input(chunk.file);
    std::vector<Holder>& holders = holders_[chunk.file];
    const auto fits = [&](const Holder& holder) {
      return chunk.stem.empty() || stem_of(holder.archive) == chunk.stem;
    };
    if (std::ranges::none_of(holders, fits)) {
      const auto unread = unread_.find(chunk.stem);
      if (unread == unread_.end()) return layout_.input(chunk.file);
      holders.push_back({unread->second});
    }
    auto holder = holders.begin();
    if (holders.size() > 1) {
      holder = std::ranges::find_if(holders, [&](Holder& one) { return fits(one) && one.claim(chunk); });
      if (holder == holders.end() && !chunk.stem.empty()) holder = std::ranges::find_if(holders, fits);
      if (holder == holders.end()) holder = in_turn(holders, chunk);
    }
    if (!holder->owner) {
      const auto place = first_untaken(holders);
      holder->owner = layout_.add_input(holder->archive, chunk.file);
      std::iter_swap(place, holder);
      holder = place;
    }
    return holder->owner.value_or(the_linker);
  }

 private:
  // An archive, for one name of a member.
  struct Holder {
    std::string_view archive;
    std::vector<std::string_view> objects;  // whose sections have not been counted yet
    std::map<std::pair<std::string_view, uint64_t>, size_t> unclaimed;
    std::optional<Owner> owner;

    bool claim(const Chunk& chunk) {
      for (const std::string_view object : std::exchange(objects, {})) {
        try {
          for (const BinarySection& section : coff_sections({object}))
            ++unclaimed[{section.name, section.size}];
        } catch (const base::Malformed&) {
          continue;
        }
      }
      const auto found = unclaimed.find({chunk.name, chunk.size});
      if (found == unclaimed.end() || found->second == 0) return false;
      --found->second;
      return true;
    }
  };

  static std::string_view stem_of(std::string_view path) {
    const std::string_view name = base::basename(path);
    return name.substr(0, name.rfind('.'));
  }

  static std::vector<Holder>::iterator first_untaken(std::vector<Holder>& holders) {
    return std::ranges::find_if(holders, [](const Holder& holder) { return !holder.owner; });
  }

  // For want of the members' bytes.
  std::vector<Holder>::iterator in_turn(std::vector<Holder>& holders, const Chunk& chunk) {
    const auto taken = first_untaken(holders) - holders.begin();
    return holders.begin() + turns_[{chunk.file, chunk.name}]++ % std::max<ptrdiff_t>(taken, 1);
  }

  Layout& layout_;
  std::unordered_map<std::string_view, std::vector<Holder>> holders_;
  std::unordered_map<std::string_view, std::string_view> unread_;  // by stem
  std::map<std::pair<std::string_view, std::string_view>, ptrdiff_t> turns_;
};

}  // namespace

void read_lld_coff_maps(std::string_view symbols, std::string_view sections, const ReadArchive& read_archive,
                        Layout& layout) {
  std::vector<Chunk> chunks = read_chunks(sections, layout);
  // An empty chunk must not hide another at its address. Equal ones keep their order in the map.
  const auto position = [](const Chunk& chunk) { return std::pair(chunk.address, chunk.size); };
  if (!std::ranges::is_sorted(chunks, {}, position)) std::ranges::stable_sort(chunks, {}, position);
  if (layout.keeps_symbols()) return define_symbols(read_symbols(symbols), chunks, layout);

  for (const Symbol& symbol : read_symbols(symbols)) {
    Chunk* chunk = chunk_at(chunks, symbol.address);
    if (chunk == nullptr || !chunk->stem.empty()) continue;
    const std::string_view member = base::basename(chunk->file);
    if (!symbol.origin.ends_with(member)) continue;
    const std::string_view start = symbol.origin.substr(0, symbol.origin.size() - member.size());
    if (start.ends_with(':')) chunk->stem = start.substr(0, start.size() - 1);
  }
  Archives archives(read_archive, layout);
  for (Chunk& chunk : chunks) {
    if (!chunk.stem.empty()) chunk.owner = archives.owner_of(chunk);
  }
  std::vector<uint64_t> ends;
  for (const BinarySection& section : layout.sections()) ends.push_back(section.address);
  for (const Chunk& chunk : chunks) {
    layout.place_gap(chunk.section, ends[chunk.section], chunk.address, chunk.alignment);
    layout.place(chunk.section, chunk.address, chunk.size,
                 chunk.owner ? *chunk.owner : archives.owner_of(chunk));
    ends[chunk.section] = chunk.address + chunk.size;
  }
  for (uint32_t i = 0; i < ends.size(); ++i)
    layout.place_gap(i, ends[i], layout.sections()[i].address + layout.sections()[i].size, 1);
}

}  // namespace actions
