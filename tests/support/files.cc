#include "support/files.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>
#include <stdexcept>
#include <system_error>

namespace tenon::test {

namespace fs = std::filesystem;

TempFolder::TempFolder() {
  std::string name = fs::canonical(fs::temp_directory_path()) / "tenon-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), name);
  }
  path_ = name;
  fs::permissions(
      path_, fs::perms::group_read | fs::perms::group_exec | fs::perms::others_read | fs::perms::others_exec,
      fs::perm_options::add);
}

TempFolder::~TempFolder() {
  std::error_code error;
  for (fs::recursive_directory_iterator entry{path_, error}, end; entry != end; entry.increment(error)) {
    if (fs::is_directory(entry->symlink_status(error))) {
      fs::permissions(entry->path(), fs::perms::owner_all, fs::perm_options::add, error);
    }
  }
  fs::remove_all(path_, error);
}

std::string read_file(const Path& file) {
  const std::ifstream stream{file, std::ios::binary};
  if (!stream) {
    throw std::runtime_error("cannot read " + file.string());
  }
  std::ostringstream content;
  content << stream.rdbuf();
  return content.str();
}

void write_file(const Path& file, std::string_view content) {
  fs::create_directories(file.parent_path());
  const fs::file_status before = fs::status(file);
  const bool read_only =
      fs::exists(before) && (before.permissions() & fs::perms::owner_write) == fs::perms::none;
  if (read_only) {
    fs::permissions(file, fs::perms::owner_write, fs::perm_options::add);
  }
  std::ofstream stream{file, std::ios::binary};
  if (!(stream << content).flush()) {
    throw std::runtime_error("cannot write " + file.string());
  }
  if (read_only) {
    fs::permissions(file, before.permissions());
  }
}

std::vector<Path> files_below(const Path& folder) {
  std::vector<Path> files;
  if (fs::exists(folder)) {
    for (const auto& entry : fs::recursive_directory_iterator{folder}) {
      if (fs::is_regular_file(entry.symlink_status())) {
        files.push_back(entry.path());
      }
    }
  }
  std::ranges::sort(files);
  return files;
}

std::string unique_word() {
  std::random_device random;
  return "w" + std::to_string(random()) + std::to_string(random());
}

std::string line_with(std::string_view text, std::string_view part) {
  std::istringstream lines{std::string{text}};
  for (std::string line; std::getline(lines, line);) {
    if (contains(line, part)) {
      return line;
    }
  }
  return {};
}

testing::AssertionResult contains(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "there is no '" << part << "' in:\n" << text;
}

testing::AssertionResult lacks(std::string_view text, std::string_view part) {
  const std::size_t offset = text.find(part);
  if (offset == std::string_view::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "'" << part << "' is at offset " << offset;
}

testing::AssertionResult same_bytes(std::string_view one, std::string_view other) {
  if (one == other) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << one.size() << " and " << other.size()
                                     << " bytes, which first differ at offset "
                                     << std::ranges::mismatch(one, other).in1 - one.begin();
}

}  // namespace tenon::test
