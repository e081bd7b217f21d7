#include "fetch/sources.h"

#include <utility>

#include "support/machine.h"

namespace tenon::test {

Repo::Repo(Path folder) : folder_{std::move(folder)} {
  need_program("git");
  std::filesystem::create_directories(folder_);
  git({"init", "--quiet", "--template=", "--initial-branch=main"});
}

std::string Repo::git(Words words) {
  words.insert(words.begin(), {"git", "-c", "user.name=Tests", "-c", "user.email=tests@example.org"});
  Command command{.words = std::move(words), .folder = folder_};
  command.env["GIT_CONFIG_NOSYSTEM"] = "1";
  return output_of(command);
}

std::string Repo::commit(const Files& files) {
  for (const auto& [name, content] : files) write_file(folder_ / name, content);
  git({"add", "--force", "--ignore-removal", "."});
  git({"commit", "--quiet", "--allow-empty", "--message=A change"});
  return git({"rev-parse", "HEAD"});
}

std::string Repo::commit_printing(int value) {
  return commit({{"main.c", program_printing(std::to_string(value))}});
}

void Repo::stage_submodule(const std::string& path, const std::string& url, const std::string& commit) {
  git({"config", "--file", ".gitmodules", "submodule." + path + ".path", path});
  git({"config", "--file", ".gitmodules", "submodule." + path + ".url", url});
  git({"update-index", "--add", "--cacheinfo", "160000," + commit + "," + path});
}

std::string Repo::rewrite(int value, const std::string& tag) {
  write_file(folder_ / "main.c", program_printing(std::to_string(value)));
  git({"commit", "--quiet", "--all", "--amend", "--no-edit"});
  git({"tag", "--force", tag});
  git({"reflog", "expire", "--expire=now", "--all"});
  git({"prune"});
  return git({"rev-parse", "HEAD"});
}

Fetching::Fetching() {
  std::filesystem::create_directories(served_);
  project_.set_env("GIT_CONFIG_NOSYSTEM", "1");
}

WebServer& Fetching::web() { return web_ ? *web_ : web_.emplace(served_); }

Repo Fetching::package(const std::string& name, const std::string& value, const std::string& tables) {
  Repo made = repo(name);
  made.commit(
      {{"tenon.toml", "[package]\nname = '" + name + "'\n[native]\nsources = ['*.c']\n" + tables + "\n"},
       {"lib.c", "int inner(void);\nint " + name + "(void) { return " + value + "; }\n"}});
  made.git({"tag", "v1"});
  return made;
}

std::string Fetching::archive_printing(int value, const std::string& name) {
  write_archive(served_ / name, {{"top/main.c", program_printing(std::to_string(value))}});
  return "sha256:" + sha256_of(served_ / name);
}

void Fetching::use_tree(const std::string& keys) {
  project_.manifest("[native.vendor]\ntree = { " + keys + " }\n[bin.app]\nsources = ['@tree/**/*.c']");
}

void Fetching::use_url(const std::string& url, const std::string& hash) {
  use_tree("url = '" + url + "', hash = '" + hash + "'");
}

void Fetching::use_git(const std::string& url, const std::string& keys) {
  use_tree("git = \"" + url + "\"" + (keys.empty() ? "" : ", " + keys));
}

void Fetching::use_packages(const std::string& dependencies, const std::string& name) {
  project_.write("main.c", program_printing(name + "()", "int " + name + "(void);"));
  project_.manifest("[bin.app]\nsources = ['main.c']\n[dependencies]\n" + dependencies);
}

void Fetching::check_out_again() {
  if (project_.has("out")) project_.remove("out");
}

void Fetching::forget_cache() {
  check_out_again();
  project_.use_cache(project_.path("../cache-" + unique_word()));
}

testing::AssertionResult Fetching::nothing_stored_holds(std::string_view text) const {
  std::vector<Path> files = files_below(project_.cache());
  for (const Path& file : files_below(project_.path("out"))) files.push_back(file);
  if (project_.has("tenon.lock")) files.push_back(project_.path("tenon.lock"));
  for (const Path& file : files) {
    if (contains(read_file(file), text)) return testing::AssertionFailure() << file << " holds it";
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult unreachable(const Result& result) { return refused(result, "PKG0007"); }

std::size_t count_of(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace tenon::test
