// What a link is given, whichever linker does it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/action.h"

namespace actions {

using Words = std::vector<std::string>;

enum class Instrumentation : uint8_t { None, Address, Thread, Coverage };

enum class Stripping : uint8_t {
  None,
  Strip,
  Split,  // the user gets the symbols as a file, which the binary names
};

// Where a link that sees this machine looks for a library, in order.
inline constexpr const char* system_library_folders[] = {"/usr/local/lib", "/usr/lib/x86_64-linux-gnu",
                                                         "/usr/lib64", "/usr/lib"};

// zig's C++ runtime is static and hides its symbols. If each shared library had a copy, an exception of one
// would match no `catch` in another. So on Linux they share this library, which is linked from that runtime.
inline constexpr std::string_view shared_cxx_runtime = "libc++-zig-0.15.so";

struct Export {
  std::string symbol;
  std::string name;
};

struct LinkLine {
  // A check keeps no output. One of bindings cannot fail: what the linker says is its result.
  enum class Purpose : uint8_t { Product, PluginCheck, BindingCheck };

  Purpose purpose = Purpose::Product;
  // Names in the output folder.
  std::string output;
  std::string import_library;  // for Windows, if anything will link with the output
  std::string scratch;         // an input folder, for files that the toolchain writes

  Words objects;
  Words whole_archives;
  Words flags;  // in the words of a C compiler's command line
  // These are searched as one group.
  Words archives;
  Words dylibs;
  Words late_archives;  // for what the shared libraries, which hold their objects too, do not export
  Words library_flags;  // -l and -L, and whatever else pkg-config says

  bool shared = false;
  std::string own_name;  // that a shared library is found by
  std::string version;
  std::vector<Export> exports;
  std::string version_script;
  bool allows_undefined = false;
  bool binds_own_symbols = false;  // whatever the program that loads it defines
  bool finds_neighbours = false;   // shared libraries beside it, or in ../lib
  bool hosts_plugins = false;
  bool shares_cxx_runtime = false;  // a program has it for its plugins, and they have none

  bool is_cxx_runtime = false;     // it is `shared_cxx_runtime`
  bool loads_cxx_runtime = false;  // that is among `dylibs`, and so the binary gets no copy

  bool has_cxx = false;
  bool unwinds = false;  // without C++
  bool sees_host = false;
  Words host_folders;  // beyond the system's own

  Instrumentation instrumentation = Instrumentation::None;
  int optimisation = 0;
  bool lto = false;
  Stripping stripping = Stripping::None;

  bool is_sanitized() const {
    return instrumentation == Instrumentation::Address || instrumentation == Instrumentation::Thread;
  }
  // At link time, by the profile or by a flag.
  bool optimises() const {
    return lto ||
           std::ranges::any_of(flags, [](const std::string& flag) { return flag.starts_with("-flto"); });
  }
  std::string map() const { return output + ".map"; }
  // For Windows. The first map has the symbols and their archives, and this one the sections of each object.
  std::string sections_map() const { return output + ".sections.map"; }
};

struct LinkCommand {
  Words program;
  Words arguments;          // these may go into a response file
  engine::ViewSpec mounts;  // beyond the toolchain's own
  std::vector<engine::Input> inputs;
  std::string second_map;      // a name in the output folder, if one map does not say all
  std::string threads_option;  // see engine::Policy; it overrides what `arguments` say
};

// The files that -lNAME may mean, in the order that a linker tries them: in `folders`, and then in the
// system's.
Words library_candidates(std::string_view name, Words folders);

// What GNU ld and LLD are told alike about an ELF file, as the linker's own words.
Words elf_options(const LinkLine& line, LinkCommand& command);

}  // namespace actions
