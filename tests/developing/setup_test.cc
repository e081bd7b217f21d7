// What `init --cxx` writes, and what `doctor` says of an editor's tools.

#include <gtest/gtest.h>

#include "support/project.h"

namespace tenon::test {
namespace {

TEST(InitCxx, GivesAProgramThatRunsAndALibraryWhoseTestPasses) {
  Project project;
  ASSERT_EQ(project.tenon({"init", "--cxx", "-C", "../hello"}).status, 0);
  EXPECT_TRUE(project.has("../hello/src/main.cpp"));
  EXPECT_EQ(project.run({"-C", "../hello"}).out, "Hello, world!\n");

  ASSERT_EQ(project.tenon({"init", "--cxx", "--lib", "-C", "../new"}).status, 0);
  EXPECT_TRUE(project.has("../new/include/new.hpp"));
  EXPECT_EQ(project.test({"-C", "../new"}).status, 0);
}

void add_tool(const Project& project, const std::string& name, const std::string& version) {
  project.write("../bin/" + name, "#!/bin/sh\necho 'Debian " + name + " version " + version + "'\n");
  std::filesystem::permissions(project.path("../bin/" + name), std::filesystem::perms::owner_all);
}

TEST(Doctor, SaysWhenClangsToolsAreTooOldAndCountsVersionedNames) {
  Project project;
  project.set_env("PATH", project.path("../bin"));
  add_tool(project, "clangd", "14.0.6");
  add_tool(project, "clang-tidy", "14.0.6");
  const Result old = project.tenon({"doctor"});
  EXPECT_EQ(old.status, 0);
  EXPECT_TRUE(contains(line_with(old.out, "clangd:"), "version 14, too old"));
  EXPECT_TRUE(contains(line_with(old.out, "clang-tidy:"), "no ("));
  EXPECT_TRUE(contains(old.out, "apt install clang-tidy-19"));
  EXPECT_TRUE(contains(line_with(old.out, "gdb:"), "no ("));

  for (const std::string name : {"clangd-18", "clang-tidy-9", "clang-tidy-19", "clang-tidy-20.py"})
    add_tool(project, name, "0");
  const std::string told = project.tenon({"doctor"}).out;
  EXPECT_TRUE(contains(line_with(told, "clangd:"), "clangd-18, version 18; name it in your editor"));
  EXPECT_TRUE(contains(line_with(told, "clang-tidy:"), "clang-tidy-19, version 19)"));
}

}  // namespace
}  // namespace tenon::test
