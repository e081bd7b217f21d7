#include "sandbox/interpreter.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <vector>

#include "base/file.h"
#include "base/text.h"

namespace sandbox {

std::optional<std::string> interpreter_of(const std::string& path) {
  const base::Fd file = base::try_open(path, O_RDONLY | O_NONBLOCK);
  std::array<char, 256> buffer{};  // as much as the kernel reads of a first line
  const ssize_t size = pread(file.get(), buffer.data(), buffer.size(), 0);
  const std::string_view head(buffer.data(), std::max<ssize_t>(size, 0));
  if (head.starts_with("#!")) {
    const std::vector<std::string> words = base::split(head.substr(2, head.find('\n') - 2), " \t");
    return words.empty() ? std::nullopt : std::optional(words.front());
  }
  Elf64_Ehdr header{};
  if (!head.starts_with(ELFMAG) || head.size() < sizeof header || head[EI_CLASS] != ELFCLASS64)
    return std::nullopt;
  std::memcpy(&header, head.data(), sizeof header);
  std::vector<Elf64_Phdr> segments(header.e_phnum);
  if (pread(file.get(), segments.data(), segments.size() * sizeof(Elf64_Phdr),
            static_cast<off_t>(header.e_phoff)) < 0) {
    return std::nullopt;
  }
  const auto loader = std::ranges::find(segments, PT_INTERP, &Elf64_Phdr::p_type);
  if (loader == segments.end()) return std::nullopt;
  std::string name(std::min<size_t>(loader->p_filesz, PATH_MAX), '\0');
  if (pread(file.get(), name.data(), name.size(), static_cast<off_t>(loader->p_offset)) < 0)
    return std::nullopt;
  return name.substr(0, name.find('\0'));
}

}  // namespace sandbox
