#include "support/project.h"

#include <unistd.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "support/machine.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

constexpr uid_t nobody = 65534;
constexpr std::chrono::minutes long_patience{15};

// Leaves out what a build in the checkout may have put there.
void copy_sources(const Path& from, const Path& to) {
  fs::create_directories(to);
  for (const auto& entry : fs::directory_iterator{from}) {
    const Path name = entry.path().filename();
    if (name != "out" && name != "archives" && name != "compile_commands.json") {
      if (entry.is_directory()) {
        copy_sources(entry.path(), to / name);
      } else {
        fs::copy(entry.path(), to / name);
      }
    }
  }
}

Command command_in(const Path& temp, const std::string& folder) {
  fs::create_directory(temp / "home");
  Command command;
  command.folder = temp / folder;
  command.env["HOME"] = temp / "home";
  command.env["TENON_CACHE_DIR"] = temp / "cache";
  if (const auto toolchain = variable("TENON_TOOLCHAIN_DIR")) {
    command.env["TENON_TOOLCHAIN_DIR"] = *toolchain;
  }
  return command;
}

// Touches only what is not yet the user's, because a change of owner looks like an edit.
void hand_over(const Path& folder, uid_t user) {
  const Result result =
      run({"find", folder, "!", "-uid", std::to_string(user), "-exec", "chown", "--no-dereference",
           std::to_string(user) + ":" + std::to_string(user), "{}", "+"});
  if (result.status != 0) {
    throw std::runtime_error(result.err);
  }
}

bool can_use(uid_t user, const Path& file) {
  Command trial;
  trial.words = {"test", "-r", file, "-a", "-x", file};
  trial.user = user;
  return run(trial).status == 0;
}

}  // namespace

Project::Project(const std::string& fixture, const std::string& folder)
    : command_{command_in(temp_.path(), folder)}, program_{tenon_program()} {
  copy_sources(checkout() / "testdata" / fixture, root());
}

Project::Project(const Example& example)
    : command_{command_in(temp_.path(), "examples/" + example.name)}, program_{tenon_program()} {
  copy_sources(checkout() / "examples", root().parent_path());
  if (contains(read("tenon.toml"), "../archives/")) {
    fs::create_directory_symlink(need_corpus(), path("../archives"));
  }
  command_.patience = long_patience;
}

Path Project::output(const Path& name, const std::string& profile) const {
  return root() / "out" / profile / "x86_64-linux-gnu" / name;
}

void Project::remove(const Path& file) const {
  if (fs::remove_all(path(file)) == 0) {
    throw std::runtime_error("there is no " + file.string() + " to remove");
  }
}

void Project::manifest(std::string_view tables) const {
  write("tenon.toml", "[package]\nname = \"app\"\n" + std::string{tables} + "\n");
}

void Project::extend_manifest(std::string_view tables) const {
  write("tenon.toml", read("tenon.toml") + std::string{tables} + "\n");
}

void Project::neighbour(const std::string& name, std::string_view tables) const {
  write("../" + name + "/tenon.toml", "[package]\nname = \"" + name + "\"\n" + std::string{tables} + "\n");
}

std::string Project::place_of(std::string_view text) const {
  std::string before = read("tenon.toml");
  before.erase(before.find(text));
  return "tenon.toml:" + std::to_string(1 + std::ranges::count(before, '\n')) + ":";
}

void Project::use_sandbox(const std::string& sandbox) {
  if (sandbox != "none") {
    need_sandbox(sandbox, command_.user);
  }
  sandbox_ = sandbox;
}

void Project::use_toolchain(const std::string& toolchain) {
  toolchain_ = toolchain;
  if (toolchain == "zig") {
    need_zig();
    command_.patience = long_patience;
    if (const auto shared = variable("TENON_TEST_CACHE")) {
      use_cache(*shared);
    }
  }
}

void Project::use_ordinary_user() {
  if (geteuid() == 0) {
    command_.user = nobody;
  }
}

// The checkout and the toolchain often lie in root's home, which no one else may enter.
void Project::lend_installation() {
  const Path copy = installation_.emplace().path();
  if (!can_use(nobody, program_)) {
    fs::create_directory(copy / "bin");
    fs::copy(program_, copy / "bin");
    fs::copy(program_.parent_path().parent_path() / "libexec", copy / "libexec",
             fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    program_ = copy / "bin" / program_.filename();
    fs::remove(copy / "libexec/tenon/toolchain");
  }
  command_.env.erase("TENON_TOOLCHAIN_DIR");
  if (toolchain_ == "zig") {
    Path toolchain = need_zig();
    if (!can_use(nobody, toolchain)) {
      // Hard links save a gigabyte, but do not cross file systems.
      const Result copied = test::run(
          {"sh", "-c", R"(cp -alT "$0" "$1" 2>&- || cp -aT "$0" "$1")", toolchain, copy / "toolchain"});
      need(copied.status == 0, "room for a copy of the zig toolchain");
      toolchain = copy / "toolchain";
    }
    set_env("TENON_TOOLCHAIN_DIR", toolchain);
  }
}

Path Project::wrap_compile_of(const std::string& name, std::string_view script) {
  // Steps may read the compiler's folders, so it gets some that hold nothing else.
  Path wrapper = temp_.path() / "compiler/bin/wrapped-cc";
  write_file(wrapper, "#!/bin/sh\nfor word; do\n  case /$word in */" + name + ")\n" + std::string{script} +
                          "\n    exit\n  esac\ndone\nexec cc \"$@\"\n");
  fs::permissions(wrapper, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add);
  set_env("CC", wrapper);
  return wrapper;
}

Command Project::prepare(Words words) {
  if (command_.user) {
    hand_over(temp_.path(), *command_.user);
  }
  Command command = command_;
  command.words.insert(command.words.end(), words.begin(), words.end());
  return command;
}

Command Project::prepare_tenon(Words words) {
  if (command_.user && !installation_) {
    lend_installation();
  }
  words.insert(words.begin(), program_);
  return prepare(std::move(words));
}

Command Project::command_for(const std::string& verb, Words words) {
  if (!sandbox_.empty()) {
    words.insert(words.begin(), {"--sandbox", sandbox_});
  }
  words.insert(words.begin(), {verb, "--toolchain", toolchain_});
  return prepare_tenon(std::move(words));
}

Report Project::report(const std::string& verb, Words words, int status) {
  words.emplace_back("--json");
  const Result result = start(verb, std::move(words)).wait();
  if (result.status != status) {
    throw std::runtime_error("tenon " + verb + " ended with status " + std::to_string(result.status) +
                             ", not " + std::to_string(status));
  }
  return Report{result};
}

void Project::clean() {
  if (tenon({"clean"}).status != 0) {
    throw std::runtime_error("tenon clean failed");
  }
}

Result Project::tenon(Words words) { return test::run(prepare_tenon(std::move(words))); }

Result Project::execute(Words words) { return test::run(prepare(std::move(words))); }

testing::AssertionResult failed_with(const Result& result, const std::string& code, int status) {
  if (result.status != status) {
    return testing::AssertionFailure() << "the status is " << result.status << ", not " << status;
  }
  return contains(result.err, "error[" + code + "]");
}

testing::AssertionResult refused(const Result& result, const std::string& code, int status) {
  const testing::AssertionResult failed = failed_with(result, code, status);
  return failed ? contains(result.err, "help:") : failed;
}

std::string program_printing(std::string_view expression, std::string_view preamble) {
  return "#include <stdio.h>\n" + std::string{preamble} + "\nint main(void) {\n  printf(\"%d\\n\", (int)(" +
         std::string{expression} + "));\n  return 0;\n}\n";
}

std::string parameter_name(const testing::TestParamInfo<std::string>& info) { return info.param; }

}  // namespace tenon::test
