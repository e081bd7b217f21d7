#include "actions/compile/side_files.h"

#include <algorithm>
#include <ranges>
#include <span>

#include "actions/compile/command.h"
#include "actions/path_flags.h"
#include "actions/paths.h"

namespace actions {
namespace {

// How the flags start that write a file without naming it.
constexpr std::string_view writing_flags[] = {"-gsplit-dwarf",
                                              "-ftime-trace",
                                              "-fstack-usage",
                                              "-save-temps",
                                              "--save-temps",
                                              "-save-stats",
                                              "-fdump-",
                                              "-fcallgraph-info",
                                              "-fsave-optimization-record",
                                              "-ftest-coverage",
                                              "-MD",
                                              "-MMD",
                                              "-fdiagnostics-format=json-file",
                                              "-fdiagnostics-format=sarif-file",
                                              "-fdiagnostics-add-output"};

constexpr std::string_view counting_flags[] = {"-fprofile-generate", "-fprofile-use", "-fprofile-arcs",
                                               "-fbranch-probabilities"};

bool has_any(const Words& flags, std::span<const std::string_view> starts) {
  return std::ranges::any_of(flags, [&](const std::string& flag) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return flag.starts_with(start); });
  });
}

std::vector<FlagPath> named_outputs(const Words& words) {
  std::vector<FlagPath> paths = paths_in_flags(words, FlagsOf::Compile);
  std::erase_if(paths, [&](const FlagPath& path) {
    const std::string_view name = path.in(words);
    return path.use != PathUse::Output || name == "stdout" || name == "stderr" || name.starts_with("/dev/");
  });
  return paths;
}

}  // namespace

std::string SideFolder::path() const { return base::join(objects, inner); }

bool needs_side_folder(const Words& flags, const Compiler& compiler, bool measures_coverage) {
  return has_any(flags, writing_flags) || (!measures_coverage && has_flag(flags, "--coverage")) ||
         (!compiler.is_clang && has_any(flags, counting_flags)) || !named_outputs(flags).empty();
}

engine::ViewMount side_folder_mount(const std::string& objects) {
  return {objects, engine::Link{base::relative_to(base::parent(objects), output_folder)}};
}

void redirect_side_files(Words& command, const std::string& folder) {
  const std::vector<FlagPath> paths = named_outputs(command);
  for (const FlagPath& path : paths | std::views::reverse)
    command[path.word].replace(path.start, path.size,
                               folder + "/" + std::string(base::basename(path.in(command))));
  for (std::string& word : command) {
    if (word.starts_with("-save-temps") || word.starts_with("--save-temps")) word = "-save-temps=obj";
    if (word.starts_with("-save-stats")) word = "-save-stats=obj";
  }
  // gcc would warn that it has no use for it.
  if (has_flag(command, "-save-temps=obj")) std::erase(command, "-pipe");
}

Words counter_flags(const Words& flags, const SideFolder& side) {
  // gcov wants its counts beside its notes, which is where they go unasked.
  if (!has_any(flags, counting_flags) || has_flag(flags, "-ftest-coverage") || has_flag(flags, "--coverage"))
    return {};
  return {"-fprofile-dir=.", "-fprofile-prefix-path=/proc/self/cwd/" + side.objects};
}

}  // namespace actions
