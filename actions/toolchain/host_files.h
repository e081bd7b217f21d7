// The parts of this machine that an action can be shown.
//
// /etc/ld.so.cache is never among them: it changes with every package installed, and the loader finds the
// system's libraries without it.
#pragma once

#include <string>
#include <vector>

#include "actions/toolchain/platform.h"
#include "engine/engine.h"

namespace actions {

// With this variable, clang and the linkers take about a tenth less time, most of it saved in page faults.
inline constexpr std::string_view huge_page_heap =
    "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864";

class HostFiles {
 public:
  explicit HostFiles(engine::Engine& engine) : engine_(engine) {}

  engine::Engine& engine() const { return engine_; }

  // Also shows what a program of the user's choice needs, wherever it is installed.
  void add_program(const std::string& path);

  // Programs, headers and libraries. What is read of them enters the key.
  engine::ViewSpec system(const std::vector<std::string>& folders = {});
  // What a built program needs to run: the libraries and /bin/sh. What is read of them enters the key.
  engine::ViewSpec for_programs(const std::vector<std::string>& folders = {});

  // The loader and libc, outside the key, where they only run a tool.
  static engine::ViewSpec loader();
  // What glibc reads before it heeds `huge_page_heap`, outside the key.
  static engine::ViewSpec huge_page_settings();
  // The loader and libc for a helper that needs more of the machine's libraries.
  static engine::ViewSpec unkeyed_libraries();

 private:
  engine::ViewSpec mounts_of(std::vector<std::string> paths);
  std::vector<std::string> chain_of(std::string path);

  engine::Engine& engine_;
  std::vector<std::string> added_;
};

// The folders of this machine that may hold a platform's C library: its sysroot, or the one of Debian's.
std::vector<std::string> library_folders_of(const Platform& platform);

// They have a compiler search this machine's headers after its own.
std::vector<std::string> system_header_flags();

// Whether every action that sees this machine sees the folder.
bool is_system_folder(std::string_view path);

// The first executable of that name on PATH, or the absolute path of a name that has a slash.
std::optional<std::string> find_program(const std::string& name, engine::Reads& reads);

}  // namespace actions
