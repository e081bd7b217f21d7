#include "link/tools.h"

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "support/machine.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

void put_on_path(Project& project, const std::string& program) {
  project.set_env("PATH", project.command().env["PATH"] + ":" + need_program(program).parent_path().string());
}

// Wine takes long to fill a prefix, so all tests share one, and only one at a time may be filling it.
void prepare_wine(Project& project) {
  put_on_path(project, "wine");
  const Path prefix = project.cache() / "wine";
  fs::create_directories(prefix);
  project.set_env("WINEPREFIX", prefix);
  project.set_env("WINEDEBUG", "-all");
  must(project.execute({"flock", "--close", prefix / "lock", "sh", "-c",
                        R"(test -e "$0" || { wine wineboot --init && touch "$0"; })", prefix / "ready"}));
}

Path fresh_file(const Project& project, const Path& file) {
  Path full = project.path(file);
  fs::create_directories(full.parent_path());
  fs::remove(full);
  return full;
}

}  // namespace

std::string target_name(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace_if(name, [](char c) { return c == '-' || c == '.'; }, '_');
  return name;
}

Path output_for(const Project& project, const std::string& target, const Path& name) {
  return project.root() / "out/debug" / target / name;
}

std::string printed(const Result& result) {
  must(result);
  std::string text = result.out;
  std::erase(text, '\r');
  return text;
}

void must(const Result& result) {
  if (result.status != 0) {
    throw std::runtime_error("a command ended with status " + std::to_string(result.status));
  }
}

void prepare_to_run(Project& project, const std::string& target) {
  project.use_toolchain("zig");
  if (target == arm_linux) {
    put_on_path(project, "qemu-aarch64");
    need(fs::exists("/usr/aarch64-linux-gnu/lib/libc.so.6"), "a C library for aarch64");
  } else if (target == wasi) {
    put_on_path(project, "node");
  } else if (target == windows) {
    prepare_wine(project);
  }
}

void make_archive(Project& project, const Path& file, const Words& sources) {
  const TempFolder scratch;
  Words archive{"ar", "qcsD", fresh_file(project, file)};
  for (const std::string& source : sources) {
    const Path object = scratch.path() / ("member" + std::to_string(archive.size()) + ".o");
    write_file(scratch.path() / "member.c", source);
    must(project.execute({"cc", "-fPIC", "-c", scratch.path() / "member.c", "-o", object}));
    archive.push_back(object);
  }
  must(project.execute(archive));
}

void make_shared_library(Project& project, const Path& file, const std::string& soname,
                         std::string_view source) {
  const TempFolder scratch;
  write_file(scratch.path() / "library.c", source);
  must(link_with_cc(project, file, {"-shared", "-fPIC", scratch.path() / "library.c"},
                    soname.empty() ? Words{} : Words{"-Wl,-soname," + soname}));
}

void make_foreign_archive(Project& project, const Path& file, const std::string& clang_target,
                          const std::string& name, std::string_view source) {
  const TempFolder scratch;
  const Path zig = need_zig() / "bin/zig";
  const Path object = scratch.path() / "member.o";
  write_file(scratch.path() / name, source);
  must(project.execute({zig, "clang", "--no-default-config", "-target", clang_target, "-c",
                        scratch.path() / name, "-o", object}));
  must(project.execute({zig, "ar", "qcsD", fresh_file(project, file), object}));
}

void copy_file(const Project& project, const Path& from, const Path& to) {
  fs::copy_file(project.path(from), fresh_file(project, to));
}

std::string objdump(Project& project, Words options, const Path& file) {
  options.insert(options.begin(), need_zig() / "bin/llvm-objdump-20");
  options.push_back(file);
  return printed(project.execute(std::move(options)));
}

Words exported_by(Project& project, const Path& library) {
  std::istringstream lines{
      printed(project.execute({"nm", "--dynamic", "--defined-only", "--format=just-symbols", library}))};
  Words names;
  for (std::string name; lines >> name;) {
    names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

Words link_args(const Record& artifact) {
  Words words;
  while (artifact.fields.contains("linkArgs/" + std::to_string(words.size()))) {
    words.push_back(artifact["linkArgs/" + std::to_string(words.size())]);
  }
  return words;
}

Result link_with_cc(Project& project, const Path& program, Words words, const Words& more) {
  words.insert(words.begin(), {"cc", "-o", fresh_file(project, program)});
  words.insert(words.end(), more.begin(), more.end());
  return project.execute(std::move(words));
}

void write_throwing_library(const Project& project) {
  project.manifest("version = '1.2.3'\n[native]\nsources = ['caught.cc']\ninclude = ['include']");
  project.write("include/app.h", "#ifdef __cplusplus\nextern \"C\"\n#endif\nint caught(void);\n");
  project.write("caught.cc", R"(#include <cstdlib>
#include <stdexcept>
#include "app.h"
int caught() {
  try {
    throw std::runtime_error("42");
  } catch (const std::exception& error) {
    return std::atoi(error.what());
  }
}
)");
  project.write("main.c", program_printing("caught()", "#include <app.h>"));
}

}  // namespace tenon::test
