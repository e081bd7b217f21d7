// One reader for each linker's map. All throw base::Malformed.
#pragma once

#include "actions/link/map/layout.h"

namespace actions {

// A map lists imported functions there.
inline bool is_plt(std::string_view section) { return section.starts_with(".plt") || section == ".iplt"; }

// gold's too.
void read_gnu_ld_map(std::string_view map, const Bytes& binary, Layout& layout);
bool is_lld_elf_map(std::string_view map);
void read_lld_elf_map(std::string_view map, Layout& layout);
bool is_mold_map(std::string_view map);
void read_mold_map(std::string_view map, Layout& layout);
// `symbols` is that of -map, and `sections` that of -lldmap.
void read_lld_coff_maps(std::string_view symbols, std::string_view sections, const ReadArchive& read_archive,
                        Layout& layout);
void read_ld64_map(std::string_view map, Layout& layout);
void read_wasm_ld_map(std::string_view map, Layout& layout);

}  // namespace actions
