// tenon-runtime: learns from `zig cc` what a target needs, inside an action.
//
//   flags TARGET               prints the flags for C on one line, and those for C++ on the next
//   import TARGET LIST         writes `library`, the import library for one of zig's lists of a DLL's symbols
//   windows TARGET             writes the folder `windows`: libNAME.a for each such list, and `rc`, which is
//                              zig's compiler of resources
//   spellings                  writes the folder `spellings`; see windows_headers.h
//   openmp                     writes the folder `openmp`, with a copy of OpenMP's library
//   c|c++|unwind TARGET PLACE  writes the folder `runtime`: the pieces of a link, and response files that
//                              name them as they lie in PLACE. first.rsp starts a program, shared.rsp a DLL,
//                              and last.rsp ends any link; exported.rsp is a C++ runtime that plugins can
//                              see.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <regex>

#include "actions/paths.h"
#include "actions/toolchain/bare_metal.h"
#include "actions/toolchain/llvm.h"
#include "actions/toolchain/openmp.h"
#include "actions/toolchain/windows_headers.h"
#include "base/helper_main.h"
#include "base/process.h"

namespace {

using Words = std::vector<std::string>;

std::string temp(std::string_view name) { return base::join(sandbox::temp_folder, name); }

// Returns the lines that the tool printed, as words. It quotes none, and no path here has a space.
std::vector<Words> run(std::string_view tool, Words arguments, const std::string& setting = {}) {
  arguments.insert(arguments.begin(), base::join(actions::toolchain_folder, base::join("bin", tool)));
  Words environment{"ZIG_LIB_DIR=" + base::join(actions::toolchain_folder, "lib/zig"),
                    "ZIG_GLOBAL_CACHE_DIR=" + temp("cache"), "ZIG_LOCAL_CACHE_DIR=" + temp("cache"),
                    "SOURCE_DATE_EPOCH=0", "TMPDIR=" + temp("")};
  if (!setting.empty()) environment.push_back(setting);
  const std::string log = temp("log");
  base::Process process({arguments, environment, {{STDERR_FILENO, base::create_file(log, 0644).get()}}});
  const bool succeeded = process.wait() == 0;
  const Words lines = base::split(base::read_file(log).value_or(""), "\n");
  if (!succeeded)
    throw base::Error(
        {.code = "BLD0001", .message = "`" + base::shell_line(arguments) + "` failed", .notes = lines});
  std::vector<Words> printed;
  printed.reserve(lines.size());
  for (const std::string& line : lines) printed.push_back(base::split(line, " "));
  return printed;
}

std::vector<Words> zig(Words arguments, const std::string& setting = {}) {
  return run("zig", std::move(arguments), setting);
}

std::string write_probe(bool cxx) {
  const std::string path = temp(cxx ? "probe.cc" : "probe.c");
  base::write_file(path, "int main(void) { return 0; }\n");
  return path;
}

// Only what says which target it is. The rest is for profiles to decide, or names this CPU's features.
Words flags_of(const actions::Platform& platform, bool cxx) {
  const std::string target =
      platform.is_bare_metal() ? actions::zig_target_of_headers(platform) : platform.name();
  const Words line =
      zig({cxx ? "c++" : "cc", "-target", target, "-O2", "-c", write_probe(cxx), "-o", temp("probe.o")},
          "ZIG_VERBOSE_CC=1")
          .at(0);
  Words flags;
  for (auto word = line.begin(); word != line.end(); ++word) {
    if (*word == "-Xclang") {
      ++word;
    } else if (*word == "-target") {
      flags.push_back("--target=" + *++word);
    } else if (*word == "-isystem") {
      ++word;
      flags.insert(flags.end(), {"-isystem", base::join(actions::toolchain_folder,
                                                        word->substr(word->rfind("lib/zig/")))});
    } else if ((word->starts_with("-D") && *word != "-DNDEBUG") || *word == "-nostdinc" ||
               word->starts_with("-Wno-")) {
      flags.push_back(*word);
    }
  }
  return flags;
}

// zig's archives name their members by paths that differ from run to run.
void copy_piece(const std::string& piece, const std::string& to, const std::vector<Words>& printed) {
  const auto packed = std::ranges::find_if(
      printed, [&](const Words& line) { return line.size() > 3 && line[0] == "ar" && line[2] == piece; });
  if (packed == printed.end()) {
    base::copy_data(base::open_file(piece, O_RDONLY).get(), base::create_file(to, 0644).get(), to);
    return;
  }
  Words repack{"ar", "qcsD", to};
  repack.insert(repack.end(), packed->begin() + 3, packed->end());
  zig(repack);
}

// LLD leaves the runtime out of a DLL's exports only under the names that it knows.
std::string piece_name(std::string_view name, bool windows) {
  constexpr std::pair<std::string_view, std::string_view> known[] = {
      {"compiler_rt.lib", "libclang_rt.builtins.a"},
      {"zigc.lib", "libmingwex.a"},
      {"c++.lib", "libc++.a"},
      {"c++abi.lib", "libc++abi.a"},
      {"unwind.lib", "libunwind.a"},
      {"crt2.obj", "crt2.o"},
      {"dllcrt2.obj", "dllcrt2.o"}};
  const auto* found = std::ranges::find(known, name, &std::pair<std::string_view, std::string_view>::first);
  return std::string(windows && found != std::end(known) ? found->second : name);
}

void write_runtime(const std::string& target, const std::string& kind, const std::string& place) {
  const bool cxx = kind == "c++";
  const bool windows = base::contains(target, "windows");
  const bool glibc = base::contains(target, "linux-gnu");
  const std::string folder = actions::output_path("runtime");
  base::make_folders(folder);
  const std::vector<base::FolderEntry> ready = base::entries_in(actions::ready_runtime_folder());
  for (const base::FolderEntry& piece : ready)
    copy_piece(base::join(actions::ready_runtime_folder(), piece.name), base::join(folder, piece.name), {});
  if (!ready.empty()) return;
  std::map<std::string, std::string> lists{{"first", ""}};
  const auto probe = [&](const Words& flags, const std::string& start_files) {
    Words command{cxx ? "c++" : "cc", "-target", target, "-O2", "-s", write_probe(cxx), "-o", temp("probe")};
    base::append(command, flags);
    const std::vector<Words> printed = zig(command, "ZIG_VERBOSE_LINK=1");
    for (const std::string& word : printed.at(printed.size() - 1)) {
      const std::string name = piece_name(base::basename(word), windows);
      const std::string path = base::join(folder, name);
      if (!base::contains(word, "cache/o/") || word.starts_with('-') || name.starts_with("probe") ||
          base::type_of(path) != base::FileType::Absent)
        continue;
      copy_piece(word, path, printed);
      lists[name.ends_with(".o") ? start_files : "last"] += base::join(place, name) + "\n";
    }
  };
  probe(kind == "unwind" ? Words{"-fPIE", "-pie", "-lunwind"}
        : glibc          ? Words{"-fPIE", "-pie"}
                         : Words(),
        "first");
  if (windows) probe({"-shared"}, "shared");
  // zig hides every symbol of these, so that a plugin could not share them with its program.
  for (const std::string& name : glibc&& cxx ? Words{"libc++.a", "libc++abi.a", "libunwind.a"} : Words()) {
    run(actions::llvm_program("llvm-objcopy"),
        {"--wildcard", "--set-symbol-visibility=*=default", base::join(folder, name),
         base::join(folder, "exported-" + name)});
    lists["exported"] += base::join(place, "exported-" + name) + "\n";
  }
  for (const auto& [name, text] : lists) base::write_file(base::join(folder, name + ".rsp"), text);
}

// For the least processor of the target, so that it suits whatever flags the user adds.
void write_bare_metal_runtime(actions::Platform platform, const std::string& place) {
  const std::string folder = actions::output_path("runtime");
  const std::string library = base::join(actions::toolchain_folder, "lib/zig");
  const std::string hosted = actions::zig_target_of_headers(platform);
  base::make_folders(folder);
  const auto add_zig_library = [&](const std::string& source, const std::string& name,
                                   const std::string& target) {
    Words command{"build-obj",
                  base::join(library, source),
                  "-target",
                  target,
                  "-mcpu",
                  std::string(platform.cpu),
                  "-OReleaseSmall",
                  "-fstrip",
                  "-fno-unwind-tables",
                  "-ffunction-sections",
                  "-fdata-sections",
                  "-fno-builtin",
                  "-fsingle-threaded",
                  "-femit-bin=" + temp(name + ".o")};
    if (platform.arch != "arm") command.emplace_back("-mcmodel=medany");
    zig(command);
    zig({"ar", "qcsD", folder + "/lib" + name + ".a", temp(name + ".o")});
  };
  add_zig_library("compiler_rt.zig", "compiler_rt",
                  platform.arch == "arm" ? base::replace_all(hosted, "linux-musl", "freestanding-")
                                         : platform.arch + "-freestanding");
  add_zig_library("c.zig", "zigc", hosted);

  if (platform.arch != "arm") platform.triple = platform.arch + "i-none-elf";
  const std::string musl = base::join(library, "libc/musl");
  Words compile{"clang",
                "--no-default-config",
                "-std=c99",
                "-ffreestanding",
                "-D_XOPEN_SOURCE=700",
                "-Os",
                "-w",
                "-fno-unwind-tables",
                "-fno-asynchronous-unwind-tables"};
  for (const std::string& headers :
       Words{"arch/" + platform.arch, "arch/generic", "src/include", "src/internal"})
    compile.push_back("-I" + base::join(musl, headers));
  base::append(compile, actions::bare_metal_flags(platform, flags_of(platform, false), false));
  Words archive{"ar", "qcsD", folder + "/libc.a"};
  Words sources = actions::bare_metal_sources(musl);
  base::write_file(sources.emplace_back(temp("defaults.c")), actions::bare_metal_defaults());
  for (const std::string& source : sources) {
    const std::string_view name = base::basename(source);
    Words command = compile;
    command.insert(command.end(),
                   {"-c", source, "-o", archive.emplace_back(temp(name.substr(0, name.size() - 1)) + "o")});
    zig(command);
  }
  zig(archive);

  // libc++'s headers leave std::sort for numbers to the library.
  Words compile_cxx{"clang", "--no-default-config", "-std=c++23", "-Os", "-w", "-D_LIBCPP_BUILDING_LIBRARY"};
  base::append(compile_cxx, actions::bare_metal_flags(platform, flags_of(platform, true), true));
  base::append(compile_cxx, Words{"-fno-unwind-tables", "-c", base::join(library, "libcxx/src/algorithm.cpp"),
                                  "-o", temp("algorithm.o")});
  zig(compile_cxx);
  zig({"ar", "qcsD", folder + "/libc++.a", temp("algorithm.o")});
  base::write_file(base::join(folder, "first.rsp"), "");
  base::write_file(base::join(folder, "last.rsp"), place + "/libc++.a\n" + place + "/libc.a\n" + place +
                                                       "/libzigc.a\n" + place + "/libcompiler_rt.a\n");
}

void write_import_library(const std::string& target, const std::string& inner, const std::string& library) {
  std::string list = base::join(actions::toolchain_folder, inner);
  if (list.ends_with(".in")) {
    zig({"clang", "-target", target, "-E", "-P", "-x", "c", "-nostdinc", "-I",
         base::join(actions::toolchain_folder, "lib/zig/libc/mingw/def-include"), list, "-o",
         temp("list.def")});
    list = temp("list.def");
  }
  // Only 32-bit symbols end with the size of their arguments.
  base::write_file(temp("plain.def"),
                   std::regex_replace(base::read_file(list).value(), std::regex(R"((\w)@\d+)"), "$1"));
  zig({"dlltool", "-m", std::string(actions::dlltool_machine(actions::parse_target(target))), "-d",
       temp("plain.def"), "-l", library});
}

void write_windows_kit(const std::string& target) {
  const std::string kit = actions::output_path("windows");
  base::make_folders(kit);
  // `zig rc` would build it in every step, and for this very processor.
  const std::string sources = base::join(actions::toolchain_folder, "lib/zig/compiler");
  zig({"build-exe", "-target", "x86_64-linux-none", "-fstrip", "-femit-bin=" + kit + "/rc", "--dep", "aro",
       "-Mroot=" + sources + "/resinator/main.zig", "-Maro=" + sources + "/aro/aro.zig"});
  for (const std::string& folder : actions::symbol_list_folders(actions::parse_target(target))) {
    for (const base::FolderEntry& list : base::entries_in(base::join(actions::toolchain_folder, folder))) {
      const size_t ending = list.name.rfind(".def");
      const std::string library = kit + "/lib" + base::lower_case(list.name.substr(0, ending)) + ".a";
      // Programs name DLLs, and neither the API sets within them nor the lists that other lists include.
      const bool is_part = list.name.starts_with("api-ms-") || list.name.starts_with("ext-ms-") ||
                           base::contains(list.name, "-common.");
      if (ending != std::string::npos && !is_part && base::type_of(library) == base::FileType::Absent)
        write_import_library(target, base::join(folder, list.name), library);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  return base::helper_main(argc, argv, [](const Words& arguments) {
    if (arguments.at(0) == "flags") {
      for (const bool cxx : {false, true})
        std::puts(base::join_words(flags_of(actions::parse_target(arguments.at(1)), cxx), " ").c_str());
    } else if (arguments[0] == "import") {
      write_import_library(arguments.at(1), arguments.at(2), actions::output_path("library"));
    } else if (arguments[0] == "windows") {
      write_windows_kit(arguments.at(1));
    } else if (arguments[0] == actions::spellings_part) {
      actions::write_spellings(actions::output_path(actions::spellings_part));
    } else if (arguments[0] == "openmp") {
      const std::string folder = actions::output_path("openmp");
      base::make_folders(folder);
      copy_piece(base::join(actions::openmp_folder(), actions::openmp_library),
                 base::join(folder, actions::openmp_library), {});
    } else if (arguments[0] == "bare") {
      write_bare_metal_runtime(actions::parse_target(arguments.at(1)), arguments.at(2));
    } else {
      write_runtime(arguments.at(1), arguments[0], arguments.at(2));
    }
  });
}
