// What the tests of fetching share: git repositories, and a project beside a folder that a server serves.

#pragma once

#include <gtest/gtest.h>

#include <map>
#include <optional>
#include <string>

#include "fetch/servers.h"
#include "support/archive.h"
#include "support/project.h"

namespace tenon::test {

using Files = std::map<std::string, std::string>;

// A repository made by the real git, on the branch `main`.
class Repo {
 public:
  explicit Repo(Path folder);

  [[nodiscard]] const Path& folder() const { return folder_; }
  [[nodiscard]] std::string file_url() const { return "file://" + folder_.string(); }

  std::string git(Words words);
  // Commits the files, and whatever else is staged. Returns the commit.
  std::string commit(const Files& files = {});
  // Commits a main.c that prints `value`.
  std::string commit_printing(int value);
  void stage_submodule(const std::string& path, const std::string& url, const std::string& commit);
  // Replaces the last commit with one that prints `value`, moves the tag there, and erases the old one.
  std::string rewrite(int value, const std::string& tag);

 private:
  Path folder_;
};

class Fetching : public testing::Test {
 protected:
  Fetching();

  // Started when it is first asked for.
  WebServer& web();
  Repo repo(const std::string& name = "lib") { return Repo{served_ / name}; }
  // A package `name` at the tag v1, whose function `name()` returns `value`, an expression of C.
  Repo package(const std::string& name, const std::string& value, const std::string& tables = {});
  // Serves an archive whose main.c prints `value`, and returns its hash as a manifest has it.
  std::string archive_printing(int value, const std::string& name = "lib.tar.gz");

  // These build the program from the `**/*.c` of a tree.
  void use_tree(const std::string& keys);
  void use_url(const std::string& url, const std::string& hash);
  void use_git(const std::string& url, const std::string& keys = {});
  // Builds a program that prints `name()`.
  void use_packages(const std::string& dependencies, const std::string& name);

  // Leaves what a second checkout has: no outputs, and with `forget_cache` a machine that never fetched.
  void check_out_again();
  void forget_cache();

  [[nodiscard]] Path tree_file(const Path& name) const { return project_.path("out/src/app/tree" / name); }
  // Whether no file in the cache, in out/ or in the lock holds `text`.
  [[nodiscard]] testing::AssertionResult nothing_stored_holds(std::string_view text) const;

  Project project_;
  Path served_ = project_.path("../served");

 private:
  std::optional<WebServer> web_;
};

// Whether the command was refused because a source cannot be reached.
testing::AssertionResult unreachable(const Result& result);

std::size_t count_of(std::string_view text, std::string_view part);

}  // namespace tenon::test
