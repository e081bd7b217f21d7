// Tries what a build needs of this machine, for real, and says what to change where it fails.
#include <fmt/core.h>

#include "actions/tidy/clang_tools.h"
#include "actions/toolchain/toolchain.h"
#include "base/path.h"
#include "base/process.h"
#include "cli/commands.h"
#include "cli/debug.h"
#include "project/manifest/parse.h"
#include "project/size_limits.h"
#include "project/user_config.h"
#include "sandbox/noexec.h"
#include "sandbox/sandbox.h"

namespace cli {
namespace {

void say(Console& console, std::string_view subject, bool works, const std::string& detail,
         const std::string& remedy = {}) {
  if (console.is_json()) {
    Console::emit(Console::event("check")
                      .text("name", subject)
                      .flag("works", works)
                      .text("detail", detail)
                      .text("help", works ? "" : remedy));
    return;
  }
  std::string text = fmt::format("{:<15} {}{}\n", fmt::format("{}:", subject), works ? "yes" : "no",
                                 detail.empty() ? "" : " (" + detail + ")");
  if (!works && !remedy.empty()) text += fmt::format("{:<15} help: {}\n", "", remedy);
  Console::answer(text);
}

// Returns the back end that builds will use.
std::optional<sandbox::Backend> check_sandboxes(Console& console, cache::Store& store) {
  std::optional<sandbox::Backend> best;
  std::string unobserved = "no sandbox works";
  for (const sandbox::Backend backend : {sandbox::Backend::Namespaces, sandbox::Backend::Landlock}) {
    const auto [handshake, remedy] = sandbox::probe(backend, store);
    const bool works = handshake.error.empty();
    const std::string version =
        handshake.landlock_version > 0 ? fmt::format("version {}", handshake.landlock_version) : "";
    say(console, name_of(backend), works, works ? version : handshake.error, remedy);
    if (!works || best) continue;
    best = backend;
    unobserved = handshake.observer_error;
  }
  say(console, "observer", unobserved.empty(), unobserved,
      "without it builds stay right, but more of them runs again; see `tenon explain ENV0004`");
  return best;
}

void check_toolchains(Console& console) {
  const std::string zig = actions::zig_folder(base::environment_variable("TENON_TOOLCHAIN_DIR"));
  say(console, "zig toolchain", base::read_file(base::join(zig, "identity")).has_value(),
      base::real_path(zig).value_or("not in " + zig),
      "install it with scripts/quickstart, or build with `--toolchain host`");

  base::Snapshot snapshot;
  engine::Reads reads(snapshot);
  std::vector<std::string> tools;
  bool all = true;
  for (const auto& [variable, fallback] :
       {std::pair("CC", "cc"), std::pair("CXX", "c++"), std::pair("AR", "ar")}) {
    const std::vector<std::string> words = base::split(reads.variable(variable).value_or(fallback), " \t");
    const std::string name = words.empty() ? fallback : words.front();
    const std::optional<std::string> path = actions::find_program(name, reads);
    tools.push_back(path.value_or("no " + name));
    all = all && path;
  }
  say(console, "host toolchain", all, base::join_words(tools, ", "),
      "install gcc or clang and binutils, or set $CC, $CXX and $AR");
}

void say_clang_tool(Console& console, const std::string& name, const std::optional<actions::ClangTool>& tool,
                    const std::string& remark = {}) {
  const bool works = tool && tool->reads_bundled_libcxx();
  std::string detail = tool ? tool->path : "not on PATH";
  if (tool && tool->version > 0) detail += fmt::format(", version {}", tool->version);
  if (tool && !works) detail += ", too old for the bundled libc++";
  say(console, name, works, detail + remark, actions::how_to_install_clang_tool(name));
}

// No build needs these.
void check_developer_tools(Console& console) {
  base::Snapshot snapshot;
  engine::Reads reads(snapshot);
  const std::optional<actions::ClangTool> newest = actions::newest_clang_tool("clangd", reads);
  const std::optional<actions::ClangTool> plain = actions::clang_tool_named("clangd", reads);
  const bool misleads = plain && !plain->reads_bundled_libcxx() && newest->reads_bundled_libcxx();
  say_clang_tool(console, "clangd", newest,
                 misleads
                     ? fmt::format("; name it in your editor, since `clangd` is version {}, too old for the "
                                   "bundled libc++",
                                   plain->version)
                     : "");
  try {
    say_clang_tool(console, "clang-tidy", actions::find_clang_tidy(reads));
  } catch (const base::Error& error) {
    say(console, "clang-tidy", false, error.what(), error.diagnostic().help);
  }
  try {
    say(console, "gdb", true, fmt::format("{}; set it up with `{}`", find_gdb(), gdb_set_up_line()));
  } catch (const base::Error& error) {
    say(console, "gdb", false, error.what(), error.diagnostic().help);
  }
}

// Whether programs can run from it.
bool check_cache(Console& console, cache::Store& store) {
  try {
    sandbox::refuse_noexec(store.scratch());
  } catch (const base::Error& error) {
    say(console, "cache", false, store.settings().folder + ": " + error.what(), error.diagnostic().help);
    return false;
  }
  say(console, "cache", true, store.settings().folder);
  return true;
}

// Whether every server that is named answers.
bool check_remote(const Options& options, Console& console, cache::Store& store) {
  project::Manifest manifest;
  try {
    const std::string path = base::join(project::find_root(options.folder), project::manifest_name);
    manifest = project::parse_manifest(base::read_file(path, project::toml_limit).value_or(""), path);
  } catch (const base::Error&) {
    // There is no project here, or a build will say what is wrong with it.
  }
  const std::optional<remote::Config> config = project::remote_config_for(options.remote, manifest);
  if (!config && !manifest.remote_cache.empty()) {
    const base::Diagnostic unused = remote::unused_cache_warning(project::suggestion_in(manifest));
    say(console, "remote", false, printable(unused.message), printable(unused.help));
  }
  if (!config) return true;
  bool all = true;
  for (const remote::RemoteCheck& check :
       remote::Client(config->servers, store, [](const std::string&) {}).check()) {
    say(console, "remote", check.works,
        printable(check.url + (check.detail.empty() ? "" : ": " + check.detail)),
        "check the URL, the server and your credentials");
    all = all && check.works;
  }
  return all;
}

}  // namespace

int doctor(const Options& options, Console& console) {
  cache::Store store(cache::Settings::from_environment());
  try {
    store.scratch();
  } catch (const base::Error& error) {
    say(console, "cache", false, error.what(), error.diagnostic().help);
    return exit_status_of(error.diagnostic());
  }
  const std::optional<sandbox::Backend> backend = check_sandboxes(console, store);
  check_toolchains(console);
  const std::optional<std::string> git = base::find_on_path("git");
  say(console, "git", git.has_value(), git.value_or("not on PATH"), "install git to fetch `git` sources");
  for (const std::string tool : {"cmake", "meson", "ninja"}) {
    const std::optional<std::string> path = base::find_on_path(tool);
    say(console, tool, path.has_value(), path.value_or("not on PATH"),
        fmt::format("install it to build {} projects", tool == "cmake"   ? "CMake"
                                                       : tool == "meson" ? "Meson"
                                                                         : "CMake and Meson"));
  }
  check_developer_tools(console);
  const bool executes = check_cache(console, store);
  const bool connects = check_remote(options, console, store);
  if (!backend)
    throw base::Error("ENV0001", "no sandbox works here",
                      "change one of the above, or run unconfined with `--sandbox none`");
  if (console.is_json()) {
    Console::emit(Console::event("doctor").text("sandbox", name_of(*backend)));
  } else {
    Console::answer(fmt::format("builds use: {}\n", name_of(*backend)));
  }
  return connects && executes ? 0 : 2;
}

}  // namespace cli
