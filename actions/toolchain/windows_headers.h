// Windows ignores case in names, so its code includes <Windows.h> and <WinSock2.h>, where mingw-w64's files
// are in lower case. A *header map* lets clang find them: it is a hash table from a name, in any case, to
// another name. The map is searched last, and so changes no include that is found without it.
#pragma once

#include <string>
#include <string_view>

#include "actions/toolchain/link_line.h"
#include "actions/toolchain/platform.h"

namespace actions {

// The name of the folder that `write_spellings` fills, among the runtimes of the platform.
inline constexpr std::string_view spellings_part = "spellings";

// For tenon-runtime.
void write_spellings(const std::string& folder);

Words any_spelling_flags(const Platform& platform);

// The resource compiler reads no header map. This include folder has the usual spellings of its headers.
std::string resource_spellings_folder(const Platform& platform);

// zig lists the symbols of each of Windows' own DLLs. These paths start at the toolchain's folder.
Words symbol_list_folders(const Platform& platform);
// Where the list for a DLL may be.
Words symbol_lists_for(const Platform& platform, const std::string& dll);
// As dlltool calls it.
std::string_view dlltool_machine(const Platform& platform);

}  // namespace actions
