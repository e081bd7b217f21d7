#include "project/outputs/install.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "actions/foreign/paths.h"
#include "base/filesystem.h"
#include "base/path.h"
#include "base/stamp.h"
#include "base/text.h"

namespace project {
namespace {

using Words = std::vector<std::string>;

// A backslash before each of `special`.
std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

std::string pc_words(const Words& words, std::string_view before = {}) {
  std::string text;
  for (const std::string& word : words)
    text += fmt::format(" {}{}", before, base::replace_all(escaped(word, " \t\"'\\#{"), "$\\{", "\\$\\{"));
  return text;
}

std::string pkg_config_file(const InstalledLibrary& library) {
  const auto needs_of = [](const InstalledForm& form) {
    return pc_words(form.dylibs, "${prefix}/") +
           base::replace_all(pc_words(form.link_args), prefix_mark, "${prefix}/");
  };
  const InstalledForm& usual = library.shared ? *library.shared : *library.archive;
  return fmt::format(
      "prefix=${{pcfiledir}}/../..\nincludedir=${{prefix}}/include\nlibdir=${{prefix}}/lib\n\n"
      "Name: {0}\nDescription: {0}\nVersion:{1}\nCflags:{5}{2}\nLibs: -L${{libdir}} "
      "-l{0}{3}{4}\n",
      library.name, pc_words({library.version}), pc_words(usual.defines, "-D"), needs_of(usual),
      library.shared && library.archive ? "\nLibs.private:" + needs_of(*library.archive) : "",
      usual.include_folders.empty() ? " -I${includedir}" : pc_words(usual.include_folders, "-I"));
}

// As one quoted list. `$<` would start a generator expression.
std::string cmake_list(const Words& words, const std::string& before = {}) {
  Words items;
  for (const std::string& word : words)
    items.push_back(before + base::replace_all(escaped(word, "\"\\$;"), "\\$<", "\\$<1:\\$><"));
  return base::join_words(items, ";");
}

// The dash stays in front, even if its word needs quotes.
std::string shell_fragment(Words words) {
  words.front().erase(0, 1);
  return "-" + base::shell_line(words);
}

// CMake reorders items, drops those that repeat, and puts link options before the objects. But it passes an
// item that starts with a dash on as it is, so all the words from the first such one are one item.
std::string cmake_libraries(const Words& dylibs, const Words& words, const std::string& prefix) {
  const auto flags =
      std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('-'); });
  Words items(words.begin(), flags);
  if (flags != words.end()) items.push_back(shell_fragment(Words(flags, words.end())));
  return cmake_list(dylibs, prefix) + (dylibs.empty() || items.empty() ? "" : ";") +
         base::replace_all(cmake_list(items), prefix_mark, prefix);
}

std::string cmake_target(const std::string& name, std::string_view kind, const InstalledForm& library) {
  const std::string prefix = "${_tenon_prefix}/";
  std::string text =
      fmt::format("  add_library({0} {1} IMPORTED)\n  set_target_properties({0} PROPERTIES\n", name, kind);
  const auto add = [&](std::string_view property, const std::string& value) {
    if (!value.empty()) text += fmt::format("    {} \"{}\"\n", property, value);
  };
  add("IMPORTED_LOCATION", cmake_list({library.file}, prefix));
  if (!library.import_library.empty()) add("IMPORTED_IMPLIB", cmake_list({library.import_library}, prefix));
  add("INTERFACE_INCLUDE_DIRECTORIES",
      library.include_folders.empty() ? prefix + "include" : cmake_list(library.include_folders));
  add("INTERFACE_COMPILE_DEFINITIONS", cmake_list(library.defines));
  add("INTERFACE_LINK_LIBRARIES", cmake_libraries(library.dylibs, library.link_args, prefix));
  text += "  )\n";
  // CMake does not escape such an item for Ninja, which would take $ORIGIN for a variable.
  Words for_ninja;
  for (const std::string& word : library.link_args)
    for_ninja.push_back(word.starts_with('/') ? word : base::replace_all(word, "$", "$$"));
  if (for_ninja == library.link_args) return text;
  return text + fmt::format(
                    "  if(CMAKE_GENERATOR MATCHES Ninja)\n"
                    "    set_property(TARGET {} PROPERTY INTERFACE_LINK_LIBRARIES \"{}\")\n  endif()\n",
                    name, cmake_libraries(library.dylibs, for_ninja, prefix));
}

std::string cmake_module_set(const std::string& name, const InstalledModules& modules,
                             const Words& imported) {
  const std::string prefix = "${_tenon_prefix}/";
  return fmt::format(
      "    set_target_properties({0} PROPERTIES\n"
      "      INTERFACE_COMPILE_FEATURES cxx_std_{1}\n"
      "      IMPORTED_CXX_MODULES_COMPILE_FEATURES cxx_std_{1}\n"
      "      IMPORTED_CXX_MODULES_INCLUDE_DIRECTORIES \"{2}\"\n"
      "      IMPORTED_CXX_MODULES_COMPILE_DEFINITIONS \"{3}\"\n"
      "      IMPORTED_CXX_MODULES_LINK_LIBRARIES \"{4}\"\n"
      "      CXX_MODULE_STD {5})\n"
      "    set_property(TARGET {0} APPEND PROPERTY INTERFACE_LINK_LIBRARIES {4})\n"
      "    target_sources({0} INTERFACE FILE_SET CXX_MODULES BASE_DIRS \"{6}\" FILES \"{7}\")\n",
      name, modules.standard, cmake_list(modules.include_folders, prefix), cmake_list(modules.defines),
      cmake_list(imported), modules.imports_std ? "ON" : "OFF", cmake_list({modules.folder}, prefix),
      cmake_list(modules.sources, prefix));
}

// CMake compiles the interfaces again, with one set of macros for each target. So every table but the last
// gets a target of its own.
std::string cmake_modules(const std::string& name, const std::vector<InstalledModules>& tables) {
  if (tables.empty()) return {};
  std::string text = "  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.28)\n";
  Words imported;
  for (const InstalledModules& modules : tables) {
    const bool is_last = &modules == &tables.back();
    const std::string target = is_last ? name : fmt::format("{}_modules_{}", name, imported.size() + 1);
    if (!is_last) text += fmt::format("    add_library({} INTERFACE IMPORTED)\n", target);
    text += cmake_module_set(target, modules, imported);
    imported.push_back(target);
  }
  return text + "  endif()\n";
}

// The library that has its package's name comes as PACKAGE::static and PACKAGE::shared too.
std::string cmake_targets(const InstalledLibrary& library) {
  const std::string name = library.package + "::" + library.name;
  const char* usual = library.shared ? "shared" : "static";
  std::string text;
  const auto add = [&](const std::string& target, const std::string& kind, const InstalledForm& form) {
    text += cmake_target(target, base::upper_case(kind), form) + cmake_modules(target, library.modules);
  };
  const bool is_main = library.name == library.package;
  if (is_main && library.archive) add(library.package + "::static", "static", *library.archive);
  if (is_main && library.shared) add(library.package + "::shared", "shared", *library.shared);
  // CMake finds modules only in the targets that a target links directly.
  if (!is_main || !library.modules.empty()) {
    add(name, usual, library.shared ? *library.shared : *library.archive);
  } else {
    text += fmt::format(
        "  add_library({0} INTERFACE IMPORTED)\n"
        "  set_target_properties({0} PROPERTIES INTERFACE_LINK_LIBRARIES {1}::{2})\n",
        name, library.package, usual);
  }
  return fmt::format("if(NOT TARGET {})\n{}endif()\n", name, text);
}

std::string cmake_file(const std::string& targets) {
  return "get_filename_component(_tenon_prefix \"${CMAKE_CURRENT_LIST_DIR}/../../..\" ABSOLUTE)\n" + targets +
         "unset(_tenon_prefix)\n";
}

// A version serves a range that holds it, and a request for an earlier one with the same major number.
std::string cmake_version_file(const std::string& version) {
  return fmt::format(
      "set(PACKAGE_VERSION \"{}\")\n"
      "string(REGEX MATCH \"^[0-9]+\" _tenon_major \"${{PACKAGE_VERSION}}\")\n"
      "if(PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION)\n"
      "  set(PACKAGE_VERSION_COMPATIBLE FALSE)\n"
      "elseif(PACKAGE_FIND_VERSION_RANGE)\n"
      "  if(PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION_MAX OR\n"
      "     (PACKAGE_FIND_VERSION_RANGE_MAX STREQUAL \"INCLUDE\" AND\n"
      "      PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION_MAX))\n"
      "    set(PACKAGE_VERSION_COMPATIBLE TRUE)\n"
      "  endif()\n"
      "elseif(PACKAGE_FIND_VERSION_MAJOR EQUAL _tenon_major)\n"
      "  set(PACKAGE_VERSION_COMPATIBLE TRUE)\nendif()\n"
      "if(PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION)\n  set(PACKAGE_VERSION_EXACT TRUE)\nendif()\n",
      cmake_list({version}));
}

// A link to another folder of the prefix is the user's, as one that stow makes, and is followed. One to a
// neighbour may name another version of a library, and one out of the prefix someone else's file.
std::string destination(const std::string& path, const std::string& prefix) {
  if (!base::contains(base::read_link(path).value_or(""), "/")) return path;
  const std::optional<std::string> real = base::real_path(path);
  return real && base::below(base::real_path(prefix).value_or(prefix), *real) ? *real : path;
}

// By rename, so that a program which is running keeps its file. A new one is readable by all, whatever the
// umask, and one that is replaced keeps its mode.
void put(const std::string& path, bool executable, const std::function<void(int)>& fill,
         std::optional<mode_t> mode = std::nullopt) {
  base::PendingFile file(std::string(base::parent(path)), 0600);
  fill(file.fd());
  struct stat old{};
  const bool is_alike =
      lstat(path.c_str(), &old) == 0 && S_ISREG(old.st_mode) && ((old.st_mode & S_IXUSR) != 0) == executable;
  fchmod(file.fd(), mode.value_or(is_alike ? old.st_mode & 0777 : executable ? 0755 : 0644));
  file.commit(path);
}

void put(const std::string& path, std::string_view text) {
  put(path, false, [&](int fd) { base::write_all(fd, text, path); });
}

void put_link(const std::string& path, const std::string& target) {
  const std::string temporary = base::join(base::parent(path), base::unique_name());
  if (symlink(target.c_str(), temporary.c_str()) == 0 && rename(temporary.c_str(), path.c_str()) == 0) return;
  const int error = errno;
  unlink(temporary.c_str());
  errno = error;
  base::throw_system_error("create", path);
}

void copy(const std::string& from, const std::string& to, const std::string& prefix,
          std::optional<mode_t> mode = std::nullopt) {
  if (const std::optional<std::string> target = base::read_link(from)) return put_link(to, *target);
  const base::Fd source = base::open_file(from, O_RDONLY);
  put(
      destination(to, prefix), base::stamp_of_fd(source.get()).executable,
      [&](int fd) { base::copy_data(source.get(), fd, to); }, mode);
}

}  // namespace

std::map<std::string, std::string> package_files(const std::vector<InstalledLibrary>& libraries) {
  std::map<std::string, std::string> files;
  std::map<std::pair<std::string, std::string>, std::string>
      packages;  // CMake's targets, by name and version
  for (const InstalledLibrary& library : libraries) {
    files["lib/pkgconfig/" + library.name + ".pc"] = pkg_config_file(library);
    packages[{library.package, library.version}] += cmake_targets(library);
  }
  for (const auto& [package, targets] : packages) {
    const std::string cmake = fmt::format("lib/cmake/{0}/{0}Config", package.first);
    files[cmake + ".cmake"] = cmake_file(targets);
    files[cmake + "Version.cmake"] = cmake_version_file(package.second);
  }
  return files;
}

std::vector<std::string> install_staged(const std::string& staged, const std::string& root,
                                        const std::string& prefix) {
  std::map<std::string, mode_t> modes;
  for (const std::string& record : base::split(
           base::read_file(base::join(staged, actions::modes_file)).value_or(""), std::string_view("\0", 1)))
    modes[record.substr(record.find(' ') + 1)] = std::stoul(record, nullptr, 8);
  Words written;
  base::walk_folder(staged, [&](const std::string& inner, base::FileType type) {
    const std::string path = root + "/" + inner;
    const std::optional<mode_t> mode = modes.contains(inner) ? std::optional(modes.at(inner)) : std::nullopt;
    if (type == base::FileType::Folder) {
      const bool is_new = base::type_of(path) == base::FileType::Absent;
      base::make_folders(path);
      if (is_new && mode) chmod(path.c_str(), *mode | S_IRWXU);
    } else if (inner != actions::modes_file) {
      copy(base::join(staged, inner), path, prefix, mode);
      written.emplace_back(base::below(prefix, path).value_or(path));
    }
  });
  std::ranges::sort(written);
  return written;
}

std::vector<std::string> install(const InstallPlan& plan, const std::optional<InstallPlan>& shared,
                                 const engine::Folders& folders, const std::string& prefix) {
  std::map<std::string, std::string> files = plan.files;
  std::vector<InstalledLibrary> libraries = plan.libraries;
  if (shared && !shared->libraries.empty()) {
    libraries.front().shared = shared->libraries.front().shared;
    // The later build's headers are the ones in out/.
    std::erase_if(files, [](const auto& file) { return file.first.starts_with("include/"); });
    files.insert(shared->files.begin(), shared->files.end());
  }
  Words written;
  const auto place = [&](const std::string& path) {
    base::make_folders(base::join(prefix, base::parent(written.emplace_back(path))));
    return base::join(prefix, path);
  };
  for (const auto& [path, from] : files) copy(folders.on_disk(from), place(path), prefix);
  if (libraries.empty()) return written;
  base::make_folders(base::join(prefix, "include"));  // CMake refuses a folder that is not there
  for (const auto& [path, text] : package_files(libraries)) put(destination(place(path), prefix), text);
  return written;
}

}  // namespace project
