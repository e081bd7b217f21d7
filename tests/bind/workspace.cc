#include "bind/workspace.h"

#include <map>
#include <stdexcept>

#include "../../actions/bind/program/languages.h"

namespace tenon::test {
namespace {

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

Words target_flags(const std::string& target) {
  const std::map<std::string, Words> folders = {
      {linux_x86, {"x86-linux-gnu", "generic-glibc", "x86-linux-any", "any-linux-any"}},
      {linux_arm, {"aarch64-linux-gnu", "generic-glibc", "aarch64-linux-any", "any-linux-any"}},
      {windows, {"any-windows-any"}},
      {macos, {"any-macos-any"}},
      {wasi, {"wasm-wasi-musl", "generic-musl"}},
  };
  Words flags = {
      "-target",   target,     "--no-default-config",       "--sysroot=toolchain", "-D__GLIBC_MINOR__=31",
      "-nostdinc", "-isystem", "toolchain/lib/zig/include", "-std=gnu17"};
  for (const std::string& folder : folders.at(target)) {
    append(flags, {"-isystem", "toolchain/lib/zig/libc/include/" + folder});
  }
  return flags;
}

std::string module_file(const Bind& bind) {
  const actions::BindingLanguage* language = actions::find_binding_language(bind.lang);
  return bind.module + std::string{language != nullptr ? language->ending : ""};
}

void require_success(const Result& result) {
  if (result.status != 0) throw std::runtime_error("a command failed:\n" + result.text());
}

Result run_in(const Path& folder, Words words) {
  Command command;
  command.words = std::move(words);
  command.folder = folder;
  command.env["LD_LIBRARY_PATH"] = folder;
  return run(command);
}

}  // namespace

Workspace::Workspace() { std::filesystem::create_directory_symlink(need_zig(), path() / "toolchain"); }

Workspace::Workspace(std::string_view api_header) : Workspace() { write("api.h", api_header); }

void Workspace::write(const Path& file, std::string_view text) const { write_file(path() / file, text); }

std::string Workspace::read(const Path& file) const { return read_file(path() / file); }

Result Workspace::try_bind(const Bind& bind) const {
  Words words = {bind_program(), "--libclang", "toolchain/lib/libclang.so.13"};
  append(words, {"--header", bind.header, "--module", bind.module, "--lang", bind.lang});
  append(words, {"--library", bind.library, "--output", module_file(bind), "--symbols", "symbols.txt"});
  append(words, bind.options);
  words.emplace_back("--");
  append(words, target_flags(bind.target));
  append(words, bind.flags);
  return run_in(path(), words);
}

std::string Workspace::bind(const Bind& bind) const {
  require_success(try_bind(bind));
  return read(module_file(bind));
}

std::string Workspace::run(Words words) const {
  const Result result = run_in(path(), std::move(words));
  require_success(result);
  return result.out;
}

std::string Workspace::clang(const std::string& target, const Words& words) const {
  Words command = {"toolchain/bin/zig", "clang", "-w"};
  append(command, target_flags(target));
  append(command, words);
  return run(command);
}

std::string Workspace::run_c(std::string_view program) const {
  write("main.c", program);
  clang(linux_x86, {"-fPIC", "-c", "main.c", "-o", "main.o"});
  run({need_program("gcc"), "main.o", "-o", "main"});
  return run({"./main"});
}

std::string Workspace::run_python(std::string_view program) const {
  need_program("python3");
  write("main.py", program);
  return run({"python3", "-B", "-Werror", "main.py"});
}

std::string Workspace::run_pascal(std::string_view program) const {
  write("main.pas", program);
  run({need_program("fpc"), "-B", "-Fl.", "main.pas"});
  return run({"./main"});
}

std::string Workspace::run_d(std::string_view program, const Words& words) const {
  write("main.d", program);
  Words command = {need_program("ldc2"), "-betterC", "-w", "-de", "-L-L.", "-of=main", "main.d"};
  append(command, words);
  run(command);
  return run({"./main"});
}

void Workspace::build_library(std::string_view source) const {
  write("api.c", source);
  clang(linux_x86, {"-fPIC", "-c", "api.c", "-o", "library.o"});
  run({need_program("gcc"), "-shared", "library.o", "-o", "libapi.so"});
}

const Path& bind_program() {
  static const Path program = tenon_program().parent_path().parent_path() / "libexec/tenon/tenon-bind";
  return program;
}

std::string bind_testdata(const Path& file) { return read_file(checkout() / "tests/bind/testdata" / file); }

std::string left_out(std::string_view module, std::string_view label) {
  const size_t list = module.find("Left out:");
  return list == std::string_view::npos ? ""
                                        : line_with(module.substr(list), " - " + std::string{label} + " (");
}

std::string between(std::string_view text, std::string_view before, std::string_view after) {
  const size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  return std::string{text.substr(0, text.find(after))};
}

}  // namespace tenon::test
