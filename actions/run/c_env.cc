#include "actions/run/c_env.h"

#include <fmt/core.h>

#include "actions/paths.h"

namespace actions {
namespace {

// As words of a script, with Tenon's own paths made absolute.
std::string script_words(const Words& words) {
  Words spelt;
  for (const std::string& word : words) {
    const size_t start = word.starts_with("--sysroot=") ? word.find('=') + 1 : 0;
    spelt.push_back(word.substr(start).starts_with("out/")
                        ? fmt::format("{}\"$root\"/{}", word.substr(0, start), word.substr(start))
                        : base::shell_line({word}));
  }
  return base::join_words(spelt, " ");
}

// Makes the import library of one of Windows' own DLLs when it is asked for, as tenon-runtime does for our
// links.
constexpr const char* import_case = R"(
    -l*)
      zig=$root/out/toolchain/bin/zig lists=$root/out/toolchain/lib/zig/libc/mingw
      name=$(printf %s "${word#-l}" | tr A-Z a-z)
      made=$root/out/tmp/import-$$-$name
      for list in "$lists/lib64/$name.def" "$lists/lib-common/$name.def" "$lists/lib64/$name.def.in" "$lists/lib-common/$name.def.in"; do
        [ -f "$list" ] || continue
        case $list in
          *.in) "$zig" clang -target x86_64-windows-gnu -E -P -x c -nostdinc -I "$lists/def-include" "$list" ;;
          *) cat "$list" ;;
        esac | sed -E 's/([A-Za-z0-9_])@[0-9]+/\1/' >"$made.def"
        "$zig" dlltool -m i386:x86-64 -d "$made.def" -l "$made.a" || exit
        word=$made.a
        break
      done ;;)";

std::string compiler_script(const Compiler& compiler, bool cxx, const DriverLink& link,
                            const Target& target) {
  const std::string command = fmt::format("exec {} {} \"-ffile-prefix-map=$root/=\"",
                                          script_words(compiler.command), script_words(compiler.flags));
  if (link.runtime.empty()) return command + " \"$@\"\n";
  return fmt::format(R"(start=first links= stops=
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
{command} -Qunused-arguments "$@"
)",
                     fmt::arg("dropped", base::join_words(link.dropped, "|")),
                     fmt::arg("flags", script_words(link.flags)), fmt::arg("runtime", link.runtime),
                     fmt::arg("last", script_words(link.last)),
                     fmt::arg("command", cxx ? command + " --driver-mode=g++" : command),
                     fmt::arg("imports", target.format == Format::Pe ? import_case : ""),
                     fmt::arg("as_needed", target.loader.empty() ? "" : "-Wl,--as-needed "));
}

}  // namespace

std::string c_env_folder(bool cxx) { return base::join(inputs_folder, cxx ? "tools-c++" : "tools-c"); }

std::vector<std::pair<std::string, std::string>> c_env_variables(const CompileOptions& profile, bool cxx) {
  const std::string folder = fmt::format("{}/{}/", sandbox::work_folder, c_env_folder(cxx));
  Words flags{fmt::format("-O{}", profile.optimisation), "-fPIC"};
  if (profile.debug_info) flags.emplace_back("-g");
  if (profile.fast_math) flags.emplace_back("-ffast-math");
  for (const std::string& define : profile.defines) flags.push_back("-D" + define);
  base::append(flags, profile.flags);
  const std::string line = base::shell_line(flags);
  return {
      {"CC", folder + "cc"}, {"CXX", folder + "c++"}, {"AR", folder + "ar"}, {"RANLIB", folder + "ranlib"},
      {"NM", folder + "nm"}, {"CFLAGS", line},        {"CXXFLAGS", line}};
}

void add_c_env(Toolchain& toolchain, bool cxx, std::vector<engine::Input>& inputs, engine::ViewSpec& mounts) {
  const auto add = [&](std::string_view name, const std::string& body) {
    // A run may have folders of any name below the work folder, but no second one of inputs.
    const std::string start =
        fmt::format("#!/bin/sh\nroot=${{0%/{}/*}}\nexport CCACHE_DISABLE=1\n", inputs_folder);
    inputs.push_back({base::join(c_env_folder(cxx), name), engine::Literal{start + body, true}});
  };
  const DriverLink link = toolchain.driver_link(cxx);
  add("cc", compiler_script(toolchain.compiler(false), false, link, toolchain.target));
  add("c++", compiler_script(toolchain.compiler(true), true, link, toolchain.target));
  const std::string archiver = script_words(toolchain.archiver());
  add("ar", "exec " + archiver + " \"$@\"\n");
  add("ranlib",
      "for word; do\n  case $word in -*) ;; *) " + archiver + " sD \"$word\" || exit ;; esac\ndone\n");
  add("nm", "exec " + script_words({toolchain.companion("nm")}) + " \"$@\"\n");
  engine::ViewSpec needed = toolchain.mounts(false, {});
  base::append(needed, link.mounts);
  for (const engine::ViewMount& mount : needed) {
    if (!mount.path.starts_with('/') &&
        std::ranges::find(mounts, mount.path, &engine::ViewMount::path) == mounts.end())
      mounts.push_back(mount);
  }
}

}  // namespace actions
