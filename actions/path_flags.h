// Finds the paths among a tool's arguments, by a table of the options that take one. It knows every spelling:
// joined, separate, after `=`, and handed on by -Wl, -Wa, -Wp, -Xlinker, -Xclang and their kin. Words that
// are no paths, such as the NAME of `-D NAME` or a run path, are never reported. Nothing here reads the disk.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace actions {

// Whose arguments they are. `Link` is a C compiler's link line, which may also hold a linker's own words.
enum class FlagsOf : uint8_t { Compile, Link, D, Pascal };

enum class PathUse : uint8_t {
  IncludeFolder,    // -I, whose folders are searched before all of the system's
  SearchFolder,     // any other for headers or modules: -isystem, -iquote
  LibraryFolder,    // -L
  Header,           // -include: in the working folder, or else in the include folders
  Input,            // a file or folder that the tool reads
  SearchedInput,    // the same if it is there; otherwise the tool searches for it, or it is no path
  ResponseFile,     // what follows the @
  Output,           // a file that the tool writes
  UnknownArgument,  // what follows the last `=` of an option that the table lacks, which may be anything
};

struct FlagPath {
  size_t word = 0;
  size_t start = 0;  // within the word
  size_t size = 0;
  PathUse use = PathUse::Input;

  std::string_view in(const std::vector<std::string>& words) const {
    return std::string_view(words[word]).substr(start, size);
  }
  bool is_folder() const { return use <= PathUse::LibraryFolder; }
};

// In the order of the words. A path that starts in the sysroot, as `=/usr/include` does, is left out.
std::vector<FlagPath> paths_in_flags(const std::vector<std::string>& words, FlagsOf tool);

// The words that can stand in the place of `word`, which names the response file `file`. `before` is the word
// before it. Empty if the file's words cannot be spelt there.
std::vector<std::string> with_response_file(std::string_view before, const std::string& word,
                                            const FlagPath& file, const std::vector<std::string>& content);

}  // namespace actions
