#include "actions/toolchain/host_files.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>

#include <algorithm>

#include "base/filesystem.h"
#include "base/path.h"

namespace actions {
namespace {

const char* const library_folders[] = {"/lib", "/lib32", "/lib64", "/usr/lib", "/usr/lib32", "/usr/lib64"};

// Not all of /usr: projects live in /usr/src.
const char* const other_system_folders[] = {"/bin",
                                            "/sbin",
                                            "/usr/bin",
                                            "/usr/sbin",
                                            "/usr/include",
                                            "/usr/libexec",
                                            "/usr/share",
                                            "/usr/x86_64-linux-gnu",
                                            "/usr/local/bin",
                                            "/usr/local/include",
                                            "/usr/local/libexec",
                                            "/usr/local/share",
                                            "/etc/ld.so.conf",
                                            "/etc/ld.so.conf.d"};

std::vector<std::string> run_time_paths() {
  std::vector<std::string> paths(std::begin(library_folders), std::end(library_folders));
  paths.insert(paths.end(), {"/usr/local/lib", "/usr/local/lib64", "/etc/alternatives"});
  return paths;
}

bool is_compiler_folder(std::string_view name) {
  return name == "bin" || name == "include" || name == "libexec" || name == "lib" || name == "lib64" ||
         base::contains(name, "-linux") || name == "avr" || parse_triple(name).has_value();
}

}  // namespace

// Each link on the way from `path` to a file, and that file, by paths with no link above them.
std::vector<std::string> HostFiles::chain_of(std::string path) {
  constexpr size_t most_links = 40;
  std::vector<std::string> chain;
  engine_.reads().stamp(path);
  std::string folder = "/";
  std::string_view rest = path;
  for (std::string_view name = base::pop_name(rest); !name.empty() && chain.size() < most_links;
       name = base::pop_name(rest)) {
    if (name == "..") folder = std::string(base::parent(folder));
    if (name == "." || name == "..") continue;
    std::string next = base::join(folder, name);
    const std::optional<std::string> target = base::read_link(next);
    if (!target) {
      folder = std::move(next);
      continue;
    }
    chain.push_back(std::move(next));
    if (target->starts_with('/')) folder = "/";
    path = *target + std::string(rest);
    rest = path;
  }
  chain.push_back(folder);
  return chain;
}

void HostFiles::add_program(const std::string& path) {
  const std::vector<std::string> chain = chain_of(path);
  base::append(added_, chain);
  const std::string_view folder = base::parent(chain.back());
  const std::string prefix(base::parent(folder));
  if (base::basename(folder) != "bin" || prefix == "/") return;
  if (prefix == "/usr" || prefix == "/usr/local") {
    // A cross compiler keeps its assembler and its C library in a folder that is named after its target.
    const std::optional<Platform> platform = platform_of_program(chain.back());
    if (platform && !platform->is_host()) added_.push_back(base::join(prefix, platform->triple));
    return;
  }
  // Only these, since the prefix may be a home folder.
  for (const base::FolderEntry& entry : engine_.reads().list(prefix)) {
    if (is_compiler_folder(entry.name)) added_.push_back(base::join(prefix, entry.name));
  }
}

engine::ViewSpec HostFiles::mounts_of(std::vector<std::string> paths) {
  std::ranges::sort(paths);
  engine::ViewSpec mounts;
  for (const std::string& path : paths) {
    if (std::ranges::any_of(mounts, [&](const engine::ViewMount& mount) {
          return base::below(mount.path, path).has_value();
        }))
      continue;
    sandbox::Filter filter;
    for (const std::string& own : {engine_.root(), engine_.folders().out, engine_.cache_folder()}) {
      if (const auto inside = base::below(path, own); inside && !inside->empty())
        filter.holes.emplace_back(*inside);
    }
    engine::LocalTree tree{path};
    if (!filter.holes.empty()) tree.filter = std::make_shared<const sandbox::Filter>(std::move(filter));
    mounts.push_back({path, std::move(tree)});
  }
  return mounts;
}

engine::ViewSpec HostFiles::system(const std::vector<std::string>& folders) {
  std::vector<std::string> paths = run_time_paths();
  for (const std::string& folder : folders) base::append(paths, chain_of(folder));
  paths.insert(paths.end(), std::begin(other_system_folders), std::end(other_system_folders));
  base::append(paths, added_);
  return mounts_of(std::move(paths));
}

engine::ViewSpec HostFiles::for_programs(const std::vector<std::string>& folders) {
  std::vector<std::string> paths = run_time_paths();
  for (const std::string& folder : folders) base::append(paths, chain_of(folder));
  base::append(paths, chain_of("/bin/sh"));
  for (const std::string& path : added_) {
    if (base::basename(path).starts_with("lib")) paths.push_back(path);
  }
  return mounts_of(std::move(paths));
}

engine::ViewSpec HostFiles::loader() {
  Dl_info libc{};
  dladdr(reinterpret_cast<void*>(&gnu_get_libc_version), &libc);
  std::vector<std::string> paths{"/lib64/ld-linux-x86-64.so.2"};
  for (const char* name :
       {"libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1", "libutil.so.1"}) {
    paths.push_back(base::join(base::parent(libc.dli_fname), name));
  }
  engine::ViewSpec mounts;
  for (const std::string& path : paths)
    mounts.push_back({path, engine::SealedTree{base::real_path(path).value_or(path)}});
  return mounts;
}

engine::ViewSpec HostFiles::huge_page_settings() {
  const std::string folder = "/sys/kernel/mm/transparent_hugepage";
  return {{folder, engine::SealedTree{folder}}};
}

engine::ViewSpec HostFiles::unkeyed_libraries() {
  engine::ViewSpec mounts;
  for (const char* folder : library_folders) mounts.push_back({folder, engine::SealedTree{folder}});
  return mounts;
}

std::vector<std::string> library_folders_of(const Platform& platform) {
  std::vector<std::string> folders;
  if (platform.sysroot.starts_with('/')) folders.push_back(platform.sysroot);
  if (!platform.runs_here()) folders.push_back("/usr/" + platform.gnu_triple());
  return folders;
}

std::vector<std::string> system_header_flags() {
  return {"-idirafter", "/usr/local/include", "-idirafter", "/usr/include/x86_64-linux-gnu",
          "-idirafter", "/usr/include"};
}

bool is_system_folder(std::string_view path) {
  const auto holds = [&](std::string_view folder) { return base::below(folder, path).has_value(); };
  return std::ranges::any_of(library_folders, holds) || std::ranges::any_of(other_system_folders, holds);
}

std::optional<std::string> find_program(const std::string& name, engine::Reads& reads) {
  std::vector<std::string> candidates;
  if (base::contains(name, "/")) {
    const std::string start =
        name.starts_with('/') ? "" : reads.variable(engine::folder_variable).value_or("");
    candidates.push_back(base::normal_path(base::join(start, name)));
  } else {
    for (const std::string& folder : base::split(reads.variable("PATH").value_or("/usr/bin:/bin"), ":")) {
      if (folder.starts_with('/')) candidates.push_back(base::join(folder, name));
    }
  }
  const auto found =
      std::ranges::find_if(candidates, [&](const std::string& path) { return reads.stamp(path).executable; });
  return found == candidates.end() ? std::nullopt : std::optional(*found);
}

}  // namespace actions
