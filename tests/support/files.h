// Files and text, as tests need them. Whatever cannot be done throws, which fails the test.

#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::test {

using Path = std::filesystem::path;
using Words = std::vector<std::string>;

// A new folder that every user may enter. It goes away with all that it holds, read-only or not.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  TempFolder(TempFolder&&) = delete;
  TempFolder& operator=(TempFolder&&) = delete;

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

std::string read_file(const Path& file);

// Makes missing folders. An existing file keeps its inode and its mode, and may be read-only.
void write_file(const Path& file, std::string_view content);

// The regular files below `folder`, sorted; none if it does not exist. Links are not followed.
std::vector<Path> files_below(const Path& folder);

// Letters and digits that no other call returns, in this process or another.
std::string unique_word();

// The first line of `text` that holds `part`, or nothing.
std::string line_with(std::string_view text, std::string_view part);

testing::AssertionResult contains(std::string_view text, std::string_view part);
testing::AssertionResult lacks(std::string_view text, std::string_view part);

// Like EXPECT_EQ, but does not print the contents, which are often binary.
testing::AssertionResult same_bytes(std::string_view one, std::string_view other);

}  // namespace tenon::test
