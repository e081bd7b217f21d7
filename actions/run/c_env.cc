#include "actions/run/c_env.h"

#include <fmt/core.h>

#include <ranges>

#include "actions/compile/profile_flags.h"
#include "actions/path_flags.h"
#include "actions/paths.h"
#include "actions/toolchain/windows_headers.h"

namespace actions {
namespace {

// As words of a script, with Tenon's own paths made absolute.
std::string script_words(const Words& words) {
  Words spelt;
  for (const std::string& word : words) {
    const size_t tree = word.find(toolchain_trees_folder);
    const size_t start = tree != std::string::npos        ? tree
                         : word.starts_with("--sysroot=") ? word.find('=') + 1
                                                          : 0;
    spelt.push_back(word.substr(start).starts_with("out/")
                        ? fmt::format("{}\"$root\"/{}",
                                      start == 0 ? "" : base::shell_line({word.substr(0, start)}),
                                      base::shell_line({word.substr(start)}))
                        : base::shell_line({word}));
  }
  return base::join_words(spelt, " ");
}

// Makes the import library of one of Windows' own DLLs when it is asked for, as tenon-runtime does for our
// links.
constexpr const char* import_case = R"(
    -l*)
      zig=$root/out/toolchain/bin/zig headers=$root/out/toolchain/lib/zig/libc/mingw/def-include
      name=$(printf %s "${{word#-l}}" | tr A-Z a-z)
      made=$root/out/tmp/import-$$-$name
      for list in {lists}; do
        list=$root/out/toolchain/$list
        [ -f "$list" ] || continue
        case $list in
          *.in) "$zig" clang -target {triple} -E -P -x c -nostdinc -I "$headers" "$list" ;;
          *) cat "$list" ;;
        esac | sed -E 's/([A-Za-z0-9_])@[0-9]+/\1/' >"$made.def"
        "$zig" dlltool -m {machine} -d "$made.def" -l "$made.a" || exit
        word=$made.a
        break
      done ;;)";

// As in Tenon's own compiles, gcc's counts go to UNIT.gcda, by a name that is the same in every sandbox. The
// standard rules collect the notes.
constexpr const char* gcc_coverage = R"(unit=$(for word in "$PWD" "$@"; do
  word=${word#"$root"}
  case $word in -*) ;; *) printf '%s\n' "${word#/out}" ;; esac
done | sha256sum | cut -c -32)
mkdir -p "$root/out/tmp/notes"
set -- "-frandom-seed=$unit" -dumpbase "/proc/self/cwd/$unit" -fprofile-abs-path \
  "-fprofile-note=$root/out/tmp/notes/$unit.gcno" -gno-record-gcc-switches "$@"
export PWD=/proc/self/cwd
)";

// A build in $TMPDIR gives its sources by absolute paths, which become paths from the project's root. A
// debugger would put the folder of the compile before them. In a sandbox, /tmp is $TMPDIR too.
constexpr const char* compiled_in_root = R"(case $PWD in
  "$root"/out/tmp/*) inner=${{PWD#"$root"/out/tmp/}} ;;
  "$root" | "$root"/*) inner= ;;
  /tmp/*) inner=${{PWD#/tmp/}} ;;
  *) inner= ;;
esac
[ -z "$inner" ] || set -- "$@" {}
)";

// The standard rules set this to COPY=ORIGINAL when they build a copy of the sources.
constexpr const char* source_map = R"(${TENON_SOURCE_MAP:+"-ffile-prefix-map=$TENON_SOURCE_MAP"})";

// The lines of a script that end with the compiler and its flags.
std::string compiler_command(const Toolchain& toolchain, const Compiler& compiler, CompileOptions profile) {
  const bool covers = profile.instrumentation == Instrumentation::Coverage;
  std::string script = covers && !compiler.is_clang ? gcc_coverage : "";
  if (!covers && profile.debug_info)
    script = fmt::format(
        compiled_in_root,
        compiler.is_clang
            ? "-fdebug-compilation-dir=."
            : R"("-fdebug-prefix-map=/tmp/$inner=." "-fdebug-prefix-map=$root/out/tmp/$inner=.")");
  // gcc's bitcode would name the step's folder, and the machine's `ar` may be unable to index clang's.
  profile.lto &= toolchain.is_bundled();
  Words words = compiler.command;
  base::append(words, compiler.flags);
  base::append(words, profile_flags(profile, toolchain, compiler));
  if (compiler.is_clang) words.emplace_back("-Qunused-arguments");
  // A coverage report takes a relative name to start in the folder of the compile.
  return script + fmt::format(R"(exec {} "-ffile-prefix-map=$root/={}" {})", script_words(words),
                              covers ? "/proc/self/cwd/" : "", source_map);
}

std::string compiler_script(const std::string& command, bool cxx, const DriverLink& link,
                            const Platform& platform) {
  if (link.runtime.empty()) return command + " \"$@\"\n";
  return fmt::format(
      R"(start=first links= stops=
for word; do
  shift
  case $word in
    {dropped}) continue ;;
    -c|-S|-E|-M|-MM|-fsyntax-only|-r|-print-*|--version) stops=yes ;;
    -shared|-dynamiclib|-bundle) start=shared ;;
    -|[!-]*) links=yes ;;{imports}
  esac
  set -- "$@" "$word"
done
if [ -n "$links" ] && [ -z "$stops" ]; then
  set -- {flags} "$@" -x none
  for list in $start last; do
    [ -f "$root/{runtime}/$list.rsp" ] || continue
    while read -r piece; do set -- "$@" {as_needed}"$root/$piece"; done <"$root/{runtime}/$list.rsp"
  done
  set -- "$@" {last}
fi
{command} "$@"
)",
      fmt::arg("dropped", base::join_words(link.dropped, "|")), fmt::arg("flags", script_words(link.flags)),
      fmt::arg("runtime", link.runtime), fmt::arg("last", script_words(link.last)),
      fmt::arg("command", cxx ? command + " --driver-mode=g++" : command),
      fmt::arg("imports", platform.format != Format::Pe
                              ? ""
                              : fmt::format(import_case,
                                            fmt::arg("lists", base::join_words(
                                                                  symbol_lists_for(platform, "$name"), " ")),
                                            fmt::arg("triple", platform.triple),
                                            fmt::arg("machine", dlltool_machine(platform)))),
      fmt::arg("as_needed", link.links_as_needed ? "-Wl,--as-needed " : ""));
}

}  // namespace

Words instrumented_environment(Instrumentation instrumentation) {
  if (instrumentation == Instrumentation::Address) return {"ASAN_OPTIONS=detect_leaks=0"};
  if (instrumentation != Instrumentation::Coverage) return {};
  const std::string counts = fmt::format("{}/{}/counts", sandbox::work_folder_mark, sandbox::temp_folder);
  return {"LLVM_PROFILE_FILE=" + counts + "/%m.profraw", "GCOV_PREFIX=" + counts};
}

Words from_any_folder(Words flags) {
  // A run spells a path for its sandbox only if it leads through out/.
  const std::string root = fmt::format("{}/{}/../", sandbox::work_folder, out_folder);
  const std::vector<FlagPath> paths = paths_in_flags(flags, FlagsOf::Compile);
  bool includes_header = false;
  for (const FlagPath& path : paths | std::views::reverse) {
    if (path.in(flags).starts_with('/')) continue;
    includes_header |= path.use == PathUse::Header;
    if (path.is_folder() || path.use == PathUse::Input || path.use == PathUse::ResponseFile)
      flags[path.word].insert(path.start, root);
  }
  // Such a header may lie in the root or in an include folder.
  if (includes_header) flags.push_back("-idirafter" + root);
  return flags;
}

std::string c_env_folder(bool cxx) { return base::join(inputs_folder, cxx ? "tools-c++" : "tools-c"); }

std::vector<std::pair<std::string, std::string>> c_env_variables(const CompileOptions& profile,
                                                                 const Words& c_flags, const Words& cxx_flags,
                                                                 bool cxx, const Platform& platform) {
  const std::string folder = fmt::format("{}/{}/", sandbox::work_folder, c_env_folder(cxx));
  Words flags = portable_profile_flags(profile);
  if (!platform.is_bare_metal()) flags.emplace_back("-fPIC");
  for (const std::string& define : profile.defines) flags.push_back("-D" + define);
  base::append(flags, from_any_folder(profile.flags));
  const auto line_with = [&](const Words& more) {
    Words all = flags;
    base::append(all, from_any_folder(more));
    return base::shell_line(all);
  };
  return {{"CC", folder + "cc"},          {"CXX", folder + "c++"},
          {"AR", folder + "ar"},          {"RANLIB", folder + "ranlib"},
          {"NM", folder + "nm"},          {"OBJCOPY", folder + "objcopy"},
          {"CFLAGS", line_with(c_flags)}, {"CXXFLAGS", line_with(cxx_flags)}};
}

void add_c_env(Toolchain& toolchain, const CompileOptions& profile, bool cxx, engine::Action& action,
               engine::ViewSpec& mounts) {
  const auto add = [&](std::string_view name, const std::string& body) {
    // A run may have folders of any name below the work folder, but no second one of inputs.
    const std::string start =
        fmt::format("#!/bin/sh\nroot=${{0%/{}/*}}\nexport CCACHE_DISABLE=1\n", inputs_folder);
    action.inputs.push_back({base::join(c_env_folder(cxx), name), engine::Literal{start + body, true}});
  };
  const DriverLink link = toolchain.driver_link(cxx, profile.instrumentation, false);
  for (const bool is_cxx : {false, true}) {
    if (is_cxx && !cxx && !toolchain.has_cxx()) continue;
    const std::string command = compiler_command(toolchain, toolchain.compiler(is_cxx), profile);
    add(is_cxx ? "c++" : "cc", compiler_script(command, is_cxx, link, toolchain.platform));
  }
  const std::string archiver = script_words(toolchain.archiver());
  add("ar", "exec " + archiver + " \"$@\"\n");
  add("ranlib",
      "for word; do\n  case $word in -*) ;; *) " + archiver + " sD \"$word\" || exit ;; esac\ndone\n");
  for (const std::string name : {"nm", "objcopy"}) {
    const std::string program = toolchain.companion(name, false);
    add(name, program.empty() ? "echo 'the toolchain has no " + name + "' >&2\nexit 127\n"
                              : "exec " + script_words({program}) + " \"$@\"\n");
  }
  Words variables = instrumented_environment(profile.instrumentation);
  variables.emplace_back("TENON_TOOLCHAIN=" + toolchain.platform.toolchain);
  for (const std::string& variable : variables) {
    const std::string name = variable.substr(0, variable.find('=') + 1);
    if (std::ranges::none_of(action.environment,
                             [&](const std::string& set) { return set.starts_with(name); }))
      action.environment.push_back(variable);
  }
  engine::ViewSpec needed = toolchain.mounts(false, {});
  base::append(needed, link.mounts);
  for (const engine::ViewMount& mount : needed) {
    if (!mount.path.starts_with('/') &&
        std::ranges::find(mounts, mount.path, &engine::ViewMount::path) == mounts.end())
      mounts.push_back(mount);
  }
}

}  // namespace actions
