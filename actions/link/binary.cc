#include "actions/link/binary.h"

#include <elf.h>

#include <algorithm>
#include <charconv>

#include "actions/link/formats/formats.h"

namespace actions {
namespace {

constexpr std::string_view archive_magic = "!<arch>\n";

size_t decimal(std::string_view digits) {
  size_t value = 0;
  std::from_chars(digits.begin(), digits.end(), value);
  return value;
}

// GNU ends a name in the table with "/\n", and Microsoft with a zero.
std::string_view long_name(std::string_view table, size_t offset) {
  const std::string_view rest = table.substr(std::min(offset, table.size()));
  size_t end = 0;
  while (end < rest.size() && rest[end] != '\0' && !rest.substr(end).starts_with("/\n")) ++end;
  return rest.substr(0, end);
}

}  // namespace

std::optional<Format> format_of(std::string_view bytes) {
  if (bytes.starts_with(ELFMAG)) return Format::Elf;
  if (bytes.starts_with("MZ")) return Format::Pe;
  if (bytes.starts_with("\xcf\xfa\xed\xfe")) return Format::MachO;
  if (bytes.size() >= 8 && bytes.starts_with({"\0asm", 4})) return Format::Wasm;
  return std::nullopt;
}

std::vector<BinarySection> sections_of(const Bytes& binary, Format format) {
  return format == Format::Elf     ? elf_sections(binary)
         : format == Format::Pe    ? pe_sections(binary)
         : format == Format::MachO ? mach_o_sections(binary)
                                   : wasm_sections(binary);
}

std::string Binary::platform() const {
  constexpr const char* systems[] = {" Linux", " Windows", " macOS", " WASI"};
  return std::string(arch) + systems[static_cast<size_t>(format)];
}

std::optional<Binary> read_binary(std::string_view bytes) {
  try {
    const std::optional<Format> format = format_of(bytes);
    if (format == Format::Elf) return read_elf({bytes});
    if (format == Format::MachO) return read_mach_o({bytes});
    if (format == Format::Wasm) return read_wasm({bytes});
    return read_coff({bytes});
  } catch (const base::Malformed&) {
    return std::nullopt;
  }
}

std::optional<Binary> read_object(std::string_view bytes) try {
  constexpr std::string_view import_header{"\0\0\xff\xff\0\0", 6};
  if (bytes.starts_with(import_header)) return std::nullopt;
  if (!is_bitcode(bytes)) return read_binary(bytes);
  return bytes.starts_with(ELFMAG) ? read_gcc_bitcode({bytes}) : read_llvm_bitcode({bytes});
} catch (const base::Malformed&) {
  return std::nullopt;
}

bool is_linked_file(std::string_view bytes) { return format_of(bytes) && read_binary(bytes); }

bool has_same_code(std::string_view one, std::string_view other) try {
  const auto code_of = [](std::string_view binary) {
    std::vector<std::string_view> code;
    for (const BinarySection& section : elf_sections({binary})) {
      if (section.is_code || section.name == ".rodata" || section.name == ".data")
        code.push_back(section.content);
    }
    return code;
  };
  return one.starts_with(ELFMAG) && other.starts_with(ELFMAG) && code_of(one) == code_of(other);
} catch (const base::Malformed&) {
  return false;
}

std::vector<std::string_view> libraries_needed_here(std::string_view bytes) try {
  return bytes.starts_with(ELFMAG) ? elf_needs_here({bytes}) : std::vector<std::string_view>();
} catch (const base::Malformed&) {
  return {};
}

std::vector<Member> read_members(std::string_view archive) {
  constexpr size_t header_size = 60;
  std::vector<Member> members;
  if (!archive.starts_with(archive_magic)) return members;
  std::string_view names;
  for (size_t at = archive_magic.size(); at + header_size <= archive.size();) {
    std::string_view name = archive.substr(at, 16);
    std::string_view bytes = archive.substr(at + header_size, decimal(archive.substr(at + 48, 10)));
    at += header_size + bytes.size() + bytes.size() % 2;
    if (name.starts_with("#1/") && name[3] != ' ') {
      // BSD puts a long name before the content.
      name = bytes.substr(0, decimal(name.substr(3)));
      bytes.remove_prefix(name.size());
      name = name.substr(0, name.find('\0'));
    } else if (name.starts_with('/')) {
      if (name[1] == '/') names = bytes;
      // Whatever else has no number is an index.
      if (name[1] < '0' || name[1] > '9') continue;
      name = long_name(names, decimal(name.substr(1)));
    } else {
      name = name.substr(0, name.find_last_not_of(' ') + 1);
      if (name.ends_with('/')) name.remove_suffix(1);
    }
    if (!name.starts_with("__.SYMDEF")) members.push_back({name, bytes});
  }
  return members;
}

std::vector<Binary> read_binaries(std::string_view bytes, size_t most) {
  std::vector<Binary> binaries;
  for (const Member& member :
       bytes.starts_with(archive_magic) ? read_members(bytes) : std::vector<Member>{{{}, bytes}}) {
    if (binaries.size() == most) break;
    if (std::optional<Binary> binary = read_binary(member.bytes)) binaries.push_back(std::move(*binary));
  }
  return binaries;
}

bool is_bitcode(std::string_view object) {
  // For Apple's targets, bitcode has a wrapper.
  if (object.starts_with("BC\xc0\xde") || object.starts_with("\xde\xc0\x17\x0b")) return true;
  try {
    return object.starts_with(ELFMAG) &&
           std::ranges::any_of(elf_sections({object}), [](const BinarySection& section) {
             return section.name.starts_with(".gnu.lto_");
           });
  } catch (const base::Malformed&) {
    return false;
  }
}

}  // namespace actions
