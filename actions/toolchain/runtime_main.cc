// tenon-runtime: learns from `zig cc` what a target needs, inside an action.
//
//   flags TARGET        prints the flags for C on one line, and those for C++ on the next
//   c|c++ TARGET PLACE  writes the folder `runtime`: the pieces of a link, and the response files first.rsp
//                       and last.rsp, which name those before and after a program's own as they lie in PLACE
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "actions/paths.h"
#include "base/helper_main.h"

namespace {

using Words = std::vector<std::string>;

std::string temp(std::string_view name) { return base::join(sandbox::temp_folder, name); }

// Returns the lines that zig printed, as words. It quotes none, and no path here has a space.
std::vector<Words> zig(Words arguments, const std::string& setting = {}) {
  arguments.insert(arguments.begin(), base::join(actions::toolchain_folder, "bin/zig"));
  Words environment{"ZIG_LIB_DIR=" + base::join(actions::toolchain_folder, "lib/zig"),
                    "ZIG_GLOBAL_CACHE_DIR=" + temp("cache"), "ZIG_LOCAL_CACHE_DIR=" + temp("cache"),
                    "SOURCE_DATE_EPOCH=0"};
  if (!setting.empty()) environment.push_back(setting);
  const std::string log = temp("log");
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644);
  pid_t pid = 0;
  int status = posix_spawn(&pid, arguments[0].c_str(), &files, nullptr, base::c_strings(arguments).data(),
                           base::c_strings(environment).data());
  posix_spawn_file_actions_destroy(&files);
  if (status == 0) waitpid(pid, &status, 0);
  const Words lines = base::split(base::read_file(log).value_or(""), "\n");
  if (status != 0)
    throw base::Error(
        {.code = "BLD0001", .message = "`" + base::shell_line(arguments) + "` failed", .notes = lines});
  std::vector<Words> printed;
  printed.reserve(lines.size());
  for (const std::string& line : lines) printed.push_back(base::split(line, " "));
  return printed;
}

std::string write_probe(bool cxx) {
  const std::string path = temp(cxx ? "probe.cc" : "probe.c");
  base::write_file(path, "int main(void) { return 0; }\n");
  return path;
}

// Only what says which target it is. The rest is for profiles to decide, or names this CPU's features.
void print_flags(const std::string& target, bool cxx) {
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
  std::puts(base::join_words(flags, " ").c_str());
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

void write_runtime(const std::string& target, bool cxx, const std::string& place) {
  const std::vector<Words> printed = zig({cxx ? "c++" : "cc", "-target", target, "-O2", "-s", "-fPIE", "-pie",
                                          write_probe(cxx), "-o", temp("probe")},
                                         "ZIG_VERBOSE_LINK=1");
  const std::string folder = actions::output_path("runtime");
  base::make_folders(folder);
  std::string listed;
  for (const std::string& word : printed.at(printed.size() - 1)) {
    if (!base::contains(word, "cache/o/")) continue;
    const std::string_view name = base::basename(word);
    if (name.starts_with("probe.")) {
      base::write_file(base::join(folder, "first.rsp"), std::exchange(listed, {}));
      continue;
    }
    copy_piece(word, base::join(folder, name), printed);
    listed += base::join(place, name) + "\n";
  }
  base::write_file(base::join(folder, "last.rsp"), listed);
}

}  // namespace

int main(int argc, char** argv) {
  return base::helper_main(argc, argv, [](const Words& arguments) {
    if (arguments.at(0) != "flags") {
      write_runtime(arguments.at(1), arguments[0] == "c++", arguments.at(2));
      return;
    }
    for (const bool cxx : {false, true}) print_flags(arguments.at(1), cxx);
  });
}
