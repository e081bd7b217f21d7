#include "actions/pkg_config/pkg_config.h"

#include <algorithm>
#include <ranges>

#include "actions/kinds.h"
#include "actions/paths.h"

namespace actions {
namespace {

// A variable's folder may be named from the one that Tenon was started in.
std::string absolute(const std::string& folder, engine::Reads& reads) {
  return folder.starts_with('/') ? folder
                                 : base::join(reads.variable(engine::folder_variable).value_or(""), folder);
}

// glibc keeps empty archives for the libraries that have become part of libc.
bool is_searched_library(const std::string& flag) {
  return flag.starts_with("-l") && !is_toolchain_library(flag.substr(2));
}

// The file that a linker with these flags takes for -lNAME, or nothing.
std::string find_library(const std::string& flag, const Words& flags, engine::Reads& reads) {
  Words folders;
  for (const FlagPath& path : paths_in_flags(flags, FlagsOf::Link)) {
    if (path.use == PathUse::LibraryFolder && path.in(flags).starts_with('/'))
      folders.emplace_back(path.in(flags));
  }
  for (const std::string& file : library_candidates(flag.substr(2), folders)) {
    if (reads.stamp(file).type == base::FileType::File) return file;
  }
  return {};
}

}  // namespace

std::optional<engine::Action> pkg_config_action(engine::Reads& reads, HostFiles host,
                                                const std::string& question, const Words& names) {
  const std::optional<std::string> chosen = reads.variable("PKG_CONFIG");
  std::optional<std::string> program = find_program(chosen.value_or("pkg-config"), reads);
  if (!program && !chosen) program = find_program("pkgconf", reads);
  if (!program) return std::nullopt;
  host.add_program(*program);
  engine::Action action{.kind = kind("pkg-config"),
                        .label = base::join_words(names, " "),
                        .arguments = {*program},
                        .environment = {"PATH=/usr/bin:/bin"},
                        .output = output_path("answer"),
                        .outputs = {{"answer"}}};
  base::append(action.arguments, base::split(question, " "));
  base::append(action.arguments, names);
  Words folders;
  for (const std::string variable : {"PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR"}) {
    const std::optional<std::string> value = reads.variable(variable);
    if (!value) continue;
    Words named;
    for (const std::string& folder : base::split(*value, ":")) {
      if (const auto real = reads.real_path(absolute(folder, reads))) named.push_back(*real);
    }
    action.environment.push_back(variable + "=" + base::join_words(named, ":"));
    base::append(folders, named);
  }
  if (const std::optional<std::string> sysroot = reads.variable("PKG_CONFIG_SYSROOT_DIR")) {
    const std::string folder = absolute(*sysroot, reads);
    action.environment.push_back("PKG_CONFIG_SYSROOT_DIR=" + reads.real_path(folder).value_or(folder));
  }
  action.view = std::make_shared<const engine::ViewSpec>(host.system(folders));
  return action;
}

PkgConfigAnswer read_pkg_config_answer(std::string_view text, FlagsOf tool, engine::Reads& reads) {
  PkgConfigAnswer answer{base::shell_words(text)};
  const std::vector<FlagPath> paths = paths_in_flags(answer.flags, tool);
  Words run_paths;
  // From the end, since one word may hold several paths.
  for (const FlagPath& path : paths | std::views::reverse) {
    const std::string named(path.in(answer.flags));
    if (!named.starts_with('/') || path.use == PathUse::Output || path.use == PathUse::UnknownArgument)
      continue;
    // A relocatable .pc file names its folders through `..`, from one that the step will not see.
    const std::optional<std::string> real = reads.real_path(named);
    if (!real || is_system_folder(*real) || *real == "/") continue;
    const bool is_folder = reads.stamp(*real).type == base::FileType::Folder;
    const std::string folder = is_folder ? *real : std::string(base::parent(*real));
    answer.flags[path.word].replace(path.start, path.size, *real);
    answer.folders.insert(answer.folders.begin(), folder);
    const bool is_shared_library = !is_folder && base::contains(base::basename(*real), ".so");
    if (tool == FlagsOf::Link && (path.use == PathUse::LibraryFolder || is_shared_library)) {
      std::erase(run_paths, folder);
      run_paths.insert(run_paths.begin(), folder);
    }
  }
  for (const std::string& folder : run_paths)
    answer.flags.insert(answer.flags.end(), {"-Xlinker", "-rpath=" + folder});
  return answer;
}

bool links_an_archive(const Words& flags, engine::Reads& reads) {
  const auto is_archive = [&](const FlagPath& path) {
    return path.use == PathUse::Input && path.in(flags).ends_with(".a");
  };
  return std::ranges::any_of(paths_in_flags(flags, FlagsOf::Link), is_archive) ||
         std::ranges::any_of(flags, [&](const std::string& flag) {
           return is_searched_library(flag) && find_library(flag, flags, reads).ends_with(".a");
         });
}

void drop_absent_private_libraries(Words& flags, const Words& public_flags, engine::Reads& reads) {
  const Words all = flags;
  std::erase_if(flags, [&](const std::string& flag) {
    return is_searched_library(flag) && std::ranges::count(public_flags, flag) == 0 &&
           find_library(flag, all, reads).empty();
  });
}

}  // namespace actions
