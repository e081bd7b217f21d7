// The folders of out/. Commands name them by these relative paths, in the sandbox and from the project's
// root alike, so nothing that is built depends on where anything lies.
#pragma once

#include <string>
#include <string_view>

#include "base/path.h"
#include "engine/folders.h"
#include "sandbox/view.h"

namespace actions {

using engine::out_folder;
inline constexpr std::string_view packages_folder = "out/pkg";  // a link for each dependency
inline constexpr std::string_view trees_folder = "out/src";     // a link for each PACKAGE/TREE
// A link for each tree of a declared toolchain. No package has such a name.
inline constexpr std::string_view toolchain_trees_folder = "out/src/+toolchain";
inline constexpr std::string_view toolchain_folder = "out/toolchain";
inline constexpr std::string_view runtimes_folder = "out/runtime";  // zig's libc and libc++, by target
inline constexpr std::string_view helpers_folder = "out/libexec";
inline constexpr std::string_view inputs_folder = "out/in";  // exact inputs that have no other place
// What is built for [build-dependencies], the same for every profile and platform. No profile has such a
// name.
inline constexpr std::string_view build_tools_folder = "out/+host";
inline constexpr std::string_view output_folder = sandbox::output_folder;

// In the folder of a profile and a target: the journals, and the linker's maps.
inline constexpr std::string_view audit_folder = ".audit";

// In the path of an archive that a link is given, if the link takes only the members that it needs.
inline constexpr std::string_view needed_folder = "/@@needed/";

// No profile may have the name of one of these.
inline constexpr std::string_view fixed_folders[] = {
    packages_folder, trees_folder,  toolchain_folder,     runtimes_folder,   helpers_folder,
    inputs_folder,   output_folder, sandbox::temp_folder, build_tools_folder};

// Where the action that makes a runtime finds it ready made, if it was installed with Tenon.
inline std::string ready_runtime_folder() { return base::join(helpers_folder, "runtime"); }

inline std::string output_path(std::string_view name) { return base::join(output_folder, name); }

// A path that no tool can take for an option, a response file or a reference to the sysroot.
inline std::string as_argument(const std::string& path) {
  if (path.empty()) return ".";
  return path.find_first_of("-@=$") == 0 ? "./" + path : path;
}

}  // namespace actions
