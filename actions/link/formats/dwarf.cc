// .debug_info is a row of units. Each is a tree of entries, in which an entry starts with the number of its
// abbreviation, and the abbreviation says which attributes follow and in which forms. The numbers below are
// those of the DWARF 5 standard, chapter 7.
#include <elf.h>

#include <algorithm>
#include <map>
#include <span>
#include <unordered_map>
#include <utility>

#include "actions/link/formats/formats.h"
#include "actions/link/inlining.h"

namespace actions {
namespace {

namespace tag {
constexpr uint64_t class_type = 0x02, structure_type = 0x13, union_type = 0x17, inlined_subroutine = 0x1d,
                   subprogram = 0x2e, name_space = 0x39;
}  // namespace tag

namespace attribute {
constexpr uint64_t name = 0x03, low_pc = 0x11, abstract_origin = 0x31, specification = 0x47,
                   linkage_name = 0x6e, str_offsets_base = 0x72, addr_base = 0x73, old_linkage_name = 0x2007;
}  // namespace attribute

constexpr uint64_t implicit_const = 0x21;

class Cursor {
 public:
  Cursor(std::string_view bytes, uint64_t at, bool is_big_endian)
      : bytes_{bytes}, at_(at), is_big_(is_big_endian) {}

  uint64_t at() const { return at_; }
  std::string_view take(uint64_t size) { return bytes_.slice(std::exchange(at_, at_ + size), size); }
  uint64_t fixed(uint64_t size) {
    const std::string_view bytes = take(size);
    uint64_t value = 0;
    for (size_t i = 0; i < size; ++i)
      value = value << 8U | static_cast<unsigned char>(bytes[is_big_ ? i : size - 1 - i]);
    return value;
  }
  uint64_t leb() {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = bytes_.at<uint8_t>(at_++);
      if (shift < 64) value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
  }
  std::string_view text() {
    const std::string_view text = bytes_.text(at_);
    at_ += text.size() + 1;
    return text;
  }

 private:
  Bytes bytes_;
  uint64_t at_;
  bool is_big_;
};

struct Abbreviation {
  uint64_t tag = 0;
  bool has_children = false;
  std::vector<std::pair<uint64_t, uint64_t>> attributes;  // with their forms
};

struct Value {
  enum class Kind : uint8_t { None, Number, Text, String, LineString, StringIndex, AddressIndex, Reference };

  Kind kind = Kind::None;
  uint64_t number = 0;
  std::string_view text;
};

struct Unit {
  uint64_t start = 0;
  uint64_t version = 0;
  uint64_t offset_size = 4;
  uint64_t address_size = 8;
  uint64_t strings_base = 0;
  uint64_t addresses_base = 0;
  std::string_view name;
};

struct Entry {
  Value name;
  Value linkage_name;
  Value address;
  Value original;  // the entry that it is an instance or the definition of
};

class Reader {
 public:
  Reader(const std::vector<BinarySection>& sections, bool is_big_endian) : is_big_(is_big_endian) {
    for (const BinarySection& section : sections) {
      if (section.is_compressed && section.name.starts_with(".debug_")) throw base::Malformed();
      sections_[section.name] = section.content.substr(0, section.size);
    }
  }

  Inlining read() && {
    const std::string_view info = sections_[".debug_info"];
    if (info.empty()) throw base::Malformed();
    for (Cursor in(info, 0, is_big_); in.at() < info.size();) {
      Unit unit{in.at()};
      uint64_t size = in.fixed(4);
      if (size == UINT32_MAX) size = in.fixed(unit.offset_size = 8);
      const uint64_t start = in.at();
      in.take(size);
      if (size > 0) read_unit(Cursor(info.substr(0, in.at()), start, is_big_), in.at(), unit);
    }
    for (const Site& site : sites_) {
      const std::optional<uint32_t> callee = function_at(site.callee);
      const std::optional<uint32_t> caller = function_at(site.caller);
      if (callee && caller) result_.calls.push_back({*callee, *caller, site.place});
    }
    return std::move(result_);
  }

 private:
  struct Subprogram {
    uint64_t offset = 0;
    uint64_t original = 0;
    std::string_view name;
    std::string_view linkage_name;
    std::string_view unit;
    uint32_t scope = 0;
    std::optional<uint32_t> function;
  };
  struct Scope {
    uint32_t outer = 0;
    std::string_view name;
  };
  struct Site {
    uint64_t caller = 0;
    uint64_t callee = 0;
    Inlining::Place place = Inlining::Place::Unknown;

    auto operator<=>(const Site&) const = default;
  };
  // What an entry's children lie in.
  struct Level {
    uint32_t scope = 0;
    uint64_t function = 0;
    Inlining::Place place = Inlining::Place::Unknown;
  };
  using Abbreviations = std::unordered_map<uint64_t, Abbreviation>;

  Cursor cursor_in(std::string_view section, uint64_t at) { return {sections_[section], at, is_big_}; }

  const Abbreviations& abbreviations_at(uint64_t offset) {
    if (std::exchange(abbreviations_offset_, offset) == offset) return abbreviations_;
    abbreviations_.clear();
    Cursor in = cursor_in(".debug_abbrev", offset);
    while (const uint64_t code = in.leb()) {
      Abbreviation& abbreviation = abbreviations_[code] = {in.leb(), in.fixed(1) != 0};
      for (std::pair<uint64_t, uint64_t> next; (next = {in.leb(), in.leb()}).first != 0;) {
        if (next.second == implicit_const) in.leb();
        abbreviation.attributes.push_back(next);
      }
    }
    return abbreviations_;
  }

  static Value read_value(uint64_t form, Cursor& in, const Unit& unit) {
    using Kind = Value::Kind;
    constexpr uint64_t indirect = 0x16;
    switch (form == indirect ? form = in.leb() : form) {
      case 0x01:
        return {Kind::Number, in.fixed(unit.address_size)};
      case 0x0b:
      case 0x0c:
        return {Kind::Number, in.fixed(1)};
      case 0x05:
        return {Kind::Number, in.fixed(2)};
      case 0x06:
      case 0x1c:
        return {Kind::Number, in.fixed(4)};
      case 0x07:
      case 0x20:
      case 0x24:
        return {Kind::Number, in.fixed(8)};
      case 0x0d:
      case 0x0f:
      case 0x22:
      case 0x23:
        return {Kind::Number, in.leb()};
      case 0x17:
      case 0x1d:
        return {Kind::Number, in.fixed(unit.offset_size)};
      case 0x19:
      case implicit_const:
        return {};
      case 0x0a:
        return {.text = in.take(in.fixed(1))};
      case 0x03:
        return {.text = in.take(in.fixed(2))};
      case 0x04:
        return {.text = in.take(in.fixed(4))};
      case 0x09:
      case 0x18:
        return {.text = in.take(in.leb())};
      case 0x1e:
        return {.text = in.take(16)};
      case 0x08:
        return {Kind::Text, 0, in.text()};
      case 0x0e:
        return {Kind::String, in.fixed(unit.offset_size)};
      case 0x1f:
        return {Kind::LineString, in.fixed(unit.offset_size)};
      case 0x1a:
        return {Kind::StringIndex, in.leb()};
      case 0x25:
      case 0x26:
      case 0x27:
      case 0x28:
        return {Kind::StringIndex, in.fixed(form - 0x24)};
      case 0x1b:
        return {Kind::AddressIndex, in.leb()};
      case 0x29:
      case 0x2a:
      case 0x2b:
      case 0x2c:
        return {Kind::AddressIndex, in.fixed(form - 0x28)};
      case 0x10:
        return {Kind::Reference, in.fixed(unit.version == 2 ? unit.address_size : unit.offset_size)};
      case 0x11:
      case 0x12:
      case 0x13:
      case 0x14:
        return {Kind::Reference, unit.start + in.fixed(uint64_t{1} << (form - 0x11))};
      case 0x15:
        return {Kind::Reference, unit.start + in.leb()};
      default:
        throw base::Malformed();
    }
  }

  static Entry read_entry(const Abbreviation& abbreviation, Cursor& in, Unit& unit) {
    Entry entry;
    for (const auto& [name, form] : abbreviation.attributes) {
      const Value value = read_value(form, in, unit);
      if (name == attribute::name) entry.name = value;
      if (name == attribute::linkage_name || name == attribute::old_linkage_name) entry.linkage_name = value;
      if (name == attribute::low_pc) entry.address = value;
      if (name == attribute::abstract_origin || name == attribute::specification) entry.original = value;
      if (name == attribute::str_offsets_base) unit.strings_base = value.number;
      if (name == attribute::addr_base) unit.addresses_base = value.number;
    }
    return entry;
  }

  std::string_view text_of(const Value& value, const Unit& unit) {
    if (value.kind == Value::Kind::LineString) return cursor_in(".debug_line_str", value.number).text();
    if (value.kind == Value::Kind::String) return cursor_in(".debug_str", value.number).text();
    if (value.kind != Value::Kind::StringIndex) return value.text;
    Cursor index = cursor_in(".debug_str_offsets", unit.strings_base + value.number * unit.offset_size);
    return cursor_in(".debug_str", index.fixed(unit.offset_size)).text();
  }

  // A linker gives what it has dropped the address 0 or 1, or one of the last two.
  Inlining::Place place_of(const Value& value, const Unit& unit) {
    if (value.kind == Value::Kind::None) return Inlining::Place::Unknown;
    const uint64_t address =
        value.kind != Value::Kind::AddressIndex
            ? value.number
            : cursor_in(".debug_addr", unit.addresses_base + value.number * unit.address_size)
                  .fixed(unit.address_size);
    const uint64_t last = unit.address_size >= 8 ? UINT64_MAX : (uint64_t{1} << (8 * unit.address_size)) - 1;
    return address <= 1 || address >= last - 1 ? Inlining::Place::AtZero : Inlining::Place::Kept;
  }

  void read_unit(Cursor in, uint64_t end, Unit& unit) {
    constexpr uint64_t whole_unit = 1;
    constexpr uint64_t partial_unit = 3;
    unit.version = in.fixed(2);
    if (unit.version < 2 || unit.version > 5) throw base::Malformed();
    if (unit.version == 5) {
      if (const uint64_t kind = in.fixed(1); kind != whole_unit && kind != partial_unit) return;
      unit.address_size = in.fixed(1);
    }
    const Abbreviations& abbreviations = abbreviations_at(in.fixed(unit.offset_size));
    if (unit.version < 5) unit.address_size = in.fixed(1);

    const size_t first_site = sites_.size();
    for (std::vector<Level> levels; in.at() < end;) {
      const uint64_t offset = in.at();
      const uint64_t code = in.leb();
      if (code == 0) {
        if (!levels.empty()) levels.pop_back();
        continue;
      }
      const auto abbreviation = abbreviations.find(code);
      if (abbreviation == abbreviations.end()) throw base::Malformed();
      const Entry entry = read_entry(abbreviation->second, in, unit);
      if (levels.empty()) unit.name = text_of(entry.name, unit);
      const Level inner =
          note(abbreviation->second.tag, offset, entry, levels.empty() ? Level() : levels.back(), unit);
      if (abbreviation->second.has_children) levels.push_back(inner);
    }
    const auto own = std::span(sites_).subspan(first_site);
    std::ranges::sort(own);
    sites_.resize(sites_.size() - std::ranges::unique(own).size());
  }

  // Returns what the entry's children lie in.
  Level note(uint64_t kind, uint64_t offset, const Entry& entry, Level level, const Unit& unit) {
    if (kind == tag::subprogram) {
      subprograms_.push_back({offset, entry.original.number, text_of(entry.name, unit),
                              text_of(entry.linkage_name, unit), unit.name, level.scope});
      return {level.scope, offset, place_of(entry.address, unit)};
    }
    if (kind == tag::inlined_subroutine)
      sites_.push_back({level.function, entry.original.number, level.place});
    const bool is_scope = kind == tag::name_space || kind == tag::class_type || kind == tag::structure_type ||
                          kind == tag::union_type;
    if (is_scope && entry.name.kind != Value::Kind::None) {
      scopes_.push_back({level.scope, text_of(entry.name, unit)});
      level.scope = scopes_.size() - 1;
    }
    return level;
  }

  Subprogram* subprogram_at(uint64_t offset) {
    const auto found = std::ranges::lower_bound(subprograms_, offset, {}, &Subprogram::offset);
    return found != subprograms_.end() && found->offset == offset ? &*found : nullptr;
  }

  // An instance leads to the abstract function, and that to its declaration in a class.
  std::optional<uint32_t> function_at(uint64_t offset) {
    constexpr int longest_chain = 8;
    constexpr int deepest_scope = 64;
    Subprogram* at = subprogram_at(offset);
    for (int step = 0; at != nullptr && at->linkage_name.empty() && at->original != 0 && step < longest_chain;
         ++step)
      at = subprogram_at(at->original);
    if (at == nullptr || (at->name.empty() && at->linkage_name.empty())) return std::nullopt;
    if (at->function) return at->function;
    std::string name(at->linkage_name.empty() ? at->name : at->linkage_name);
    uint32_t scope = at->linkage_name.empty() ? at->scope : 0;
    for (int depth = 0; scope != 0 && depth < deepest_scope; scope = scopes_[scope].outer, ++depth)
      name.insert(0, std::string(scopes_[scope].name) + "::");
    result_.functions.push_back({std::move(name), at->unit});
    return at->function = result_.functions.size() - 1;
  }

  bool is_big_;
  std::map<std::string_view, std::string_view> sections_;
  std::optional<uint64_t> abbreviations_offset_;
  Abbreviations abbreviations_;
  std::vector<Subprogram> subprograms_;  // by offset
  std::vector<Scope> scopes_{Scope()};
  std::vector<Site> sites_;
  Inlining result_;
};

}  // namespace

std::optional<Inlining> read_inlining(std::string_view binary) try {
  const std::optional<Format> format = format_of(binary);
  if (!format) return std::nullopt;
  return Reader(sections_of({binary}, *format),
                format == Format::Elf && Bytes{binary}.at<uint8_t>(EI_DATA) == ELFDATA2MSB)
      .read();
} catch (const base::Malformed&) {
  return std::nullopt;
}

}  // namespace actions
