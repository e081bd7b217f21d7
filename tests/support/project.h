// A package in a temporary folder, and the real `tenon` run on it as a user would. Each project has its own
// cache and home folder, and takes the host toolchain, so tests are quick and can run side by side.
// Paths are relative to the package; "../zlib" is a neighbour, which is removed with it.

#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "support/files.h"
#include "support/process.h"
#include "support/report.h"

namespace tenon::test {

// Names a package under examples/.
struct Example {
  std::string name;
};

class Project {
 public:
  // A copy of testdata/<fixture>, in a folder with the given name. "value" is a program, `app`, made of
  // `*.c`, that prints VALUE from value.h: 1.
  explicit Project(const std::string& fixture = "value", const std::string& folder = "app");

  // A copy of the example, beside the other examples.
  explicit Project(const Example& example);

  // Files.

  [[nodiscard]] const Path& root() const { return command_.folder; }
  [[nodiscard]] Path path(const Path& file) const { return (root() / file).lexically_normal(); }
  [[nodiscard]] Path cache() const { return command_.env.at("TENON_CACHE_DIR"); }
  [[nodiscard]] Path output(const Path& name = "app", const std::string& profile = "debug") const;
  [[nodiscard]] bool has(const Path& file) const { return std::filesystem::exists(path(file)); }
  [[nodiscard]] std::string read(const Path& file) const { return read_file(path(file)); }
  void write(const Path& file, std::string_view content) const { write_file(path(file), content); }
  void remove(const Path& file) const;

  // Writes `tenon.toml`: a [package] table that names `app`, then `tables`.
  void manifest(std::string_view tables) const;
  void extend_manifest(std::string_view tables) const;

  // Writes the manifest of a package called `name`, in the folder "../<name>".
  void neighbour(const std::string& name, std::string_view tables) const;

  // "tenon.toml:LINE:", for the first line of the manifest that holds `text`.
  [[nodiscard]] std::string place_of(std::string_view text) const;

  // How Tenon is started. A choice that this machine cannot serve skips the test.

  Command& command() { return command_; }
  void set_env(const std::string& name, const std::string& value) { command_.env[name] = value; }
  void use_cache(const Path& folder) { set_env("TENON_CACHE_DIR", folder); }
  void use_sandbox(const std::string& sandbox);

  // "zig" also moves to the cache that all such tests share, since its runtime takes long to make.
  void use_toolchain(const std::string& toolchain);

  // Root hands the project to another user. Anyone else is an ordinary user already.
  void use_ordinary_user();

  // Makes $CC a shell script that runs `script` for the sources whose names match the shell pattern `name`,
  // and `cc` for all else. In it, `cc "$@"` does the compile. Returns the script's file.
  Path wrap_compile_of(const std::string& name, std::string_view script);

  // Commands. All but `tenon` and `execute` add the chosen toolchain and sandbox.

  Result build(Words words = {}) { return start("build", std::move(words)).wait(); }
  Result run(Words words = {}) { return start("run", std::move(words)).wait(); }
  Result test(Words words = {}) { return start("test", std::move(words)).wait(); }
  Result bench(Words words = {}) { return start("bench", std::move(words)).wait(); }
  Process start(const std::string& verb, Words words = {}) {
    return Process{command_for(verb, std::move(words))};
  }
  Command command_for(const std::string& verb, Words words = {});

  // Runs under --json, and ends the test as failed unless the exit status is `status`.
  Report build_report(Words words = {}, int status = 0) { return report("build", std::move(words), status); }
  Report test_report(Words words = {}, int status = 0) { return report("test", std::move(words), status); }

  // Runs `tenon clean`, which must succeed.
  void clean();

  Result tenon(Words words);

  // Runs any program as Tenon would be run: same folder, user and environment.
  Result execute(Words words);

 private:
  Report report(const std::string& verb, Words words, int status);
  Command prepare(Words words);
  Command prepare_tenon(Words words);
  void lend_installation();

  TempFolder temp_;
  std::optional<TempFolder> installation_;
  Command command_;  // its words, if any, go before each command
  Path program_;
  std::string toolchain_ = "host";
  std::string sandbox_;
};

// Whether the command ended with `status` and an `error[CODE]`.
testing::AssertionResult failed_with(const Result& result, const std::string& code, int status = 1);

// The same, and a `help:` says what to change.
testing::AssertionResult refused(const Result& result, const std::string& code, int status = 1);

// C source for a program that prints one expression of type int, after `preamble`.
std::string program_printing(std::string_view expression, std::string_view preamble = {});

// For suites whose parameter is a word: names each instance after it.
std::string parameter_name(const testing::TestParamInfo<std::string>& info);

}  // namespace tenon::test
