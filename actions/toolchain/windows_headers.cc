#include "actions/toolchain/windows_headers.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "actions/paths.h"
#include "base/file.h"
#include "base/filesystem.h"
#include "base/text.h"

namespace actions {
namespace {

constexpr std::string_view map_name = "windows.hmap";
constexpr std::string_view resource_headers = "rc";
constexpr std::string_view mingw_headers = "any-windows-any";

constexpr std::string_view resource_spellings[] = {
    "CommCtrl.h", "Commctrl.h", "Dlgs.h",     "RichEdit.h", "Richedit.h", "SDKDDKVer.h", "VerRsrc.h",
    "WINDOWS.H",  "WinNT.h",    "WinRes.h",   "WinResrc.h", "WinUser.h",  "WinVer.h",    "Windows.h",
    "Winnt.h",    "Winres.h",   "Winresrc.h", "Winuser.h",  "Winver.h"};

std::string headers_folder() { return base::join(toolchain_folder, "lib/zig/libc/include"); }

std::string spellings_path(const Platform& platform, std::string_view name) {
  return fmt::format("{}/{}/{}/{}", runtimes_folder, platform.name(), spellings_part, name);
}

// clang's format, in little-endian words: a header of six, then three for each bucket, and then the strings.
// A bucket has the offsets of a key and of the two halves of its value, and offset 0 marks an empty one. A
// key that finds its bucket taken goes into the next.
std::string header_map(const Words& names, const std::string& prefix) {
  constexpr uint32_t magic = 0x686d6170;
  constexpr uint32_t hash_factor = 13;
  constexpr size_t header_words = 6;
  const auto buckets = static_cast<uint32_t>(std::bit_ceil(names.size() * 2 + 1));
  std::vector<uint32_t> words(header_words + (size_t{3} * buckets));
  std::string strings = '\0' + prefix + '\0';
  size_t longest = 0;
  for (const std::string& name : names) {
    uint32_t hash = 0;
    for (const char letter : base::lower_case(name)) hash += static_cast<unsigned char>(letter) * hash_factor;
    const auto bucket = [&] { return &words[header_words + (size_t{3} * (hash % buckets))]; };
    while (*bucket() != 0) ++hash;
    const auto offset = static_cast<uint32_t>(strings.size());
    std::ranges::copy(std::initializer_list<uint32_t>{offset, 1, offset}, bucket());
    strings += name + '\0';
    longest = std::max(longest, prefix.size() + name.size());
  }
  std::ranges::copy(std::initializer_list<uint32_t>{magic, 1, static_cast<uint32_t>(words.size() * 4),
                                                    static_cast<uint32_t>(names.size()), buckets,
                                                    static_cast<uint32_t>(longest)},
                    words.begin());
  std::string bytes;
  for (const uint32_t word : words) {
    for (unsigned shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(word >> shift);
  }
  return bytes + strings;
}

}  // namespace

void write_spellings(const std::string& folder) {
  Words names;
  base::walk_folder(base::join(headers_folder(), mingw_headers),
                    [&](const std::string& name, base::FileType type) {
                      if (type == base::FileType::File) names.push_back(name);
                    });
  std::ranges::sort(names);
  const std::string for_resources = base::join(folder, resource_headers);
  base::make_folders(for_resources);
  base::write_file(base::join(folder, map_name), header_map(names, std::string(mingw_headers) + "/"));
  for (const std::string_view name : resource_spellings)
    base::write_file(base::join(for_resources, name), fmt::format("#include <{}>\n", base::lower_case(name)));
}

// clang looks for the name that the map gives in the folders after the map.
Words any_spelling_flags(const Platform& platform) {
  return {"-idirafter", spellings_path(platform, map_name), "-idirafter", headers_folder()};
}

std::string resource_spellings_folder(const Platform& platform) {
  return spellings_path(platform, resource_headers);
}

Words symbol_list_folders(const Platform& platform) {
  const std::string common = "lib/zig/libc/mingw/lib-common";
  return platform.arch == "x86_64" ? Words{"lib/zig/libc/mingw/lib64", common} : Words{common};
}

Words symbol_lists_for(const Platform& platform, const std::string& dll) {
  Words lists;
  for (const char* ending : {".def", ".def.in"}) {
    for (const std::string& folder : symbol_list_folders(platform))
      lists.push_back(base::join(folder, dll + ending));
  }
  return lists;
}

std::string_view dlltool_machine(const Platform& platform) {
  return platform.arch == "x86_64" ? "i386:x86-64" : "arm64";
}

}  // namespace actions
