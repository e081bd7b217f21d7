#include "actions/foreign/tools.h"

#include <fmt/core.h>

#include "actions/compile/profile_flags.h"
#include "actions/compile/resources.h"
#include "actions/foreign/paths.h"
#include "actions/helper.h"
#include "actions/link/strip.h"
#include "actions/run/c_env.h"
#include "actions/test/interpreter.h"
#include "actions/toolchain/llvm.h"
#include "actions/toolchain/openmp.h"

namespace actions {
namespace {

constexpr Helper helper{.name = foreign_helper, .version = 4, .has_loader = true};

constexpr std::string_view stubbed_libraries[] = {"c",  "m",    "dl",     "pthread",
                                                  "rt", "util", "resolv", "atomic"};

// Tenon's own paths start at the root, and these steps do not.
Words absolute(Words words) {
  for (std::string& word : words) {
    if (const size_t at = word.find(toolchain_trees_folder); at != std::string::npos)
      word = word.substr(0, at) + in_sandbox(word.substr(at));
    if (base::below(out_folder, word)) word = in_sandbox(word);
    // Its lib/ has the stubs, where the toolchain's has the libraries that the compiler itself loads.
    if (word == fmt::format("--sysroot={}", toolchain_folder))
      word = "--sysroot=" + in_sandbox(inputs_folder);
  }
  return words;
}

class ToolsMaker {
 public:
  ToolsMaker(Toolchain& toolchain, HostFiles host, const ToolChoices& choices)
      : toolchain_(toolchain),
        platform_(toolchain.platform),
        host_(std::move(host)),
        engine_(host_.engine()),
        choices_(choices) {}

  Tools make(const Words& programs) && {
    tools_.for_compiles = toolchain_.mounts(choices_.sees_host, {});
    base::append(tools_.for_compiles, HostFiles::huge_page_settings());
    tools_.for_links = tools_.for_compiles;
    tools_.driver.is_bundled = toolchain_.is_bundled();
    tools_.driver.brings_openmp = toolchain_.is_bundled() && platform_.is_host();
    add_link();
    for (const bool cxx : {false, true}) add_language(cxx);
    for (const std::string& name : programs) add_program(name);
    add_fronts();
    add_environment();
    for (const std::string_view name : stubbed_libraries) {
      if (platform_.format == Format::Elf || name == "m")
        tools_.files.push_back({fmt::format("{}/lib{}.a", stubs_folder, name), engine::Literal{"!<arch>\n"}});
    }
    if (platform_.has_own_compiler) base::append(host_folders_, library_folders_of(platform_));
    base::append(tools_.for_commands, host_.system(host_folders_));
    for (const engine::ViewMount& mount : tools_.for_links) {
      if (!mount.path.starts_with('/')) tools_.for_commands.push_back(mount);
    }
    tools_.for_commands.push_back(helper_action(helper, {}).view->front());
    return std::move(tools_);
  }

 private:
  void add_language(bool cxx) {
    // A toolchain for C alone builds a project that is in C.
    const Compiler& compiler =
        toolchain_.compiler(cxx && (toolchain_.has_cxx() || !platform_.has_own_compiler));
    Driver::Language& language = tools_.driver.languages[cxx ? 1 : 0];
    tools_.driver.is_clang = compiler.is_clang;
    language.command = absolute(compiler.command);
    if (cxx && toolchain_.is_bundled()) language.command.emplace_back("--driver-mode=g++");
    CompileOptions profile = choices_.profile;
    // gcc's bitcode would name the step's folder, and the machine's `ar` may be unable to index clang's.
    profile.lto &= toolchain_.is_bundled();
    Words flags = absolute(compiler.flags);
    base::append(flags, profile_flags(profile, toolchain_, compiler));
    // Meson looks for the header without -fopenmp.
    if (tools_.driver.brings_openmp) base::append(flags, Words{"-isystem", openmp_include_folder()});
    if (choices_.sees_host) base::append(flags, toolchain_.host_header_flags());
    for (size_t i = 0; i < flags.size(); ++i) {
      const bool is_folder = flags[i] == "-isystem" || flags[i] == "-idirafter";
      (is_folder ? language.last : language.first).push_back(flags[i]);
      if (is_folder)
        language.last.push_back(base::below(out_folder, flags[++i]) ? in_sandbox(flags[i]) : flags[i]);
    }
    if (profile.position_independent && !toolchain_.is_bundled() && !platform_.is_static())
      language.first.emplace_back("-fPIC");
    for (const std::string& define : profile.defines) language.first.push_back("-D" + define);
    base::append(language.first, choices_.debug_flags);
    base::append(language.first, from_any_folder(profile.flags));
    base::append(language.first, from_any_folder(cxx ? choices_.cxx_flags : choices_.c_flags));
  }

  Words runtime_list(const engine::Produced& runtime, const std::string& name) {
    if (engine_.tree(runtime)->find(name) == nullptr) return {};
    return absolute(base::split(engine_.read({runtime.action, runtime.output, name}), "\n"));
  }

  // One runtime serves both languages, since a link takes only what it needs of it.
  void add_link() {
    Driver& driver = tools_.driver;
    const DriverLink link =
        toolchain_.driver_link(true, choices_.profile.instrumentation, choices_.sees_host);
    const std::optional<engine::ViewMount> imports = toolchain_.windows_kit();
    driver.link_last = choices_.link_flags;
    if (linker_strips(platform_, choices_.stripping)) driver.link_last.emplace_back("-s");
    if (choices_.stripping != Stripping::None) tools_.for_links.push_back(strip_helper_mount());
    if (link.runtime.empty()) return;
    base::append(tools_.for_links, link.mounts);
    if (imports) tools_.for_links.push_back(*imports);
    engine::NodeIds needed;
    for (const engine::ViewMount& mount : tools_.for_links) {
      if (const auto* tree = std::get_if<engine::ProducedTree>(&mount.source))
        needed.emplace_back(tree->from.action);
    }
    engine_.require(needed);

    const engine::Produced& runtime = std::get<engine::ProducedTree>(link.mounts.front().source).from;
    driver.link_flags = absolute(link.flags);
    driver.program_start = runtime_list(runtime, "first.rsp");
    driver.shared_start = runtime_list(runtime, "shared.rsp");
    driver.runtime = runtime_list(runtime, "last.rsp");
    base::append(driver.runtime, absolute(link.last));
    driver.links_as_needed = !platform_.loader.empty();
    driver.own_libraries = link.dropped;
    // The project may choose a linker that this machine has, but not for this platform.
    driver.link_last.emplace_back("-fuse-ld=lld");
    // For a sanitizer that the project turns on by itself.
    if (platform_.is_host() && choices_.profile.instrumentation == Instrumentation::None)
      base::append(driver.link_flags, absolute({"-resource-dir", clang_resource_folder(),
                                                fmt::format("--target={}", platform_.triple)}));
    if (platform_.format == Format::Elf && !platform_.is_bare_metal()) {
      // The first is GNU ld's default. A prebuilt library may need a newer glibc than the stubs show.
      base::append(driver.link_flags,
                   Words{"-Wl,--undefined-version", "-Wl,--allow-shlib-undefined", "-Wl,--build-id=sha1"});
    }
    if (choices_.sees_host) {
      for (const char* folder : system_library_folders)
        driver.link_last.push_back(fmt::format("-L{}", folder));
    }
    if (!imports) return;
    driver.link_flags.emplace_back("-Wl,--no-insert-timestamp");
    driver.link_last.push_back("-L" + in_sandbox(imports->path));
    for (const cache::TreeEntry& library :
         engine_.tree(std::get<engine::ProducedTree>(imports->source).from)->entries())
      if (library.path.ends_with(".a"))
        driver.import_libraries.push_back(library.path.substr(3, library.path.size() - 5));
  }

  void add_program(const std::string& name) {
    const std::optional<std::string> found = find_program(name, engine_.reads());
    if (!found) return;
    std::vector<engine::Input> no_data;
    const Interpreted program = interpret({*found}, no_data, engine_);
    const std::string path = program.command.front();
    host_.add_program(path);
    base::append_new(host_folders_, program.folders);
    // /bin may be a link to /usr/bin, and either may come first on the user's PATH.
    const std::string real = engine_.reads().real_path(path).value_or(path);
    const std::string folder(base::parent(path));
    const bool is_system = folder == "/bin" || folder == "/usr/bin" || folder == "/usr/local/bin";
    tools_.programs[name] = folder == "/bin" && real.starts_with("/usr/") ? "/usr" + path : path;
    if (!is_system) base::append_new(search_path_, Words{folder});
    // CMake's modules.
    if (!is_system_folder(real))
      base::append_new(host_folders_, Words{base::join(base::parent(base::parent(real)), "share")});
  }

  void add_front(std::string_view name, std::string settings) {
    tools_.for_commands.push_back({base::join(helpers_folder, name), engine::Link{std::string(helper.name)}});
    tools_.files.push_back({base::join(front_settings_folder, name), engine::Literal{std::move(settings)}});
  }

  std::string binutil(const std::string& name) {
    const std::string own = platform_.has_own_compiler ? toolchain_.companion(name, false) : "";
    return own.empty() ? name : absolute({own}).front();
  }

  void add_fronts() {
    for (const char* name : {"cc", "c++"}) add_front(name, tools_.driver.encode());
    if (toolchain_.is_bundled()) {
      add_front("clang-scan-deps", Front{{in_sandbox(toolchain_.companion("clang-scan-deps", true)),
                                          "-resource-dir=" + in_sandbox(clang_resource_folder())}}
                                       .encode());
    }
    const Words archiver = absolute(toolchain_.archiver());
    add_front("ar", Front{archiver}.encode());
    add_front("ranlib", Front{toolchain_.is_bundled() ? Words{archiver.front(), "ranlib"}
                                                      : Words{binutil("ranlib"), "-D"}}
                            .encode());
    for (const std::string name : {"nm", "objcopy", "objdump", "strip"}) {
      // LLVM's objcopy is `strip` when it is called so.
      const std::string bundled = fmt::format("{}/bin/{}", toolchain_folder,
                                              llvm_program("llvm-" + (name == "strip" ? "objcopy" : name)));
      add_front(name, Front{{toolchain_.is_bundled() ? in_sandbox(bundled) : binutil(name)}}.encode());
    }
    if (const std::optional<engine::ViewMount> kit = toolchain_.windows_kit()) {
      add_front("windres", Front{absolute(resource_compiler(kit->path, platform_))}.encode());
    }
    if (platform_.format == Format::Pe && platform_.has_own_compiler)
      add_front("windres", Front{{binutil("windres")}}.encode());
    if (const auto found = tools_.programs.find("pkg-config"); found != tools_.programs.end()) {
      Words command{found->second};
      base::append(command, choices_.finds_all ? Words{"*"} : choices_.system);
      add_front("pkg-config", Front{command}.encode());
    }
    const Runner& runner = choices_.runner;
    Front run{runner.command};
    Words variables = runner.environment;
    base::append(variables, runner.sandbox_environment);
    for (const std::string& variable : variables) {
      if (!variable.starts_with("PATH="))
        run.environment.push_back(
            base::replace_all(variable, sandbox::work_folder_mark, sandbox::work_folder));
    }
    add_front("run", run.encode());
    tools_.has_runner = !runner.command.empty();
    if (tools_.has_runner) host_.add_program(runner.command.front());
    base::append(host_folders_, runner.folders);
  }

  void add_environment() {
    Words path;
    for (const std::string& prefix : choices_.tool_prefixes) path.push_back(in_sandbox(prefix + "/bin"));
    base::append(path, search_path_);
    for (const std::string& variable : toolchain_.environment()) {
      if (!variable.starts_with("PATH=")) continue;
      for (const std::string& folder : base::split(variable.substr(5), ":")) {
        if (folder != "/usr/bin" && folder != "/bin") base::append_new(path, Words{folder});
      }
    }
    base::append_new(path, Words{"/usr/local/bin", "/usr/bin", "/bin"});
    Words package_path;
    for (const std::string& prefix : choices_.prefixes) {
      for (const char* folder : {"lib/pkgconfig", "share/pkgconfig"})
        package_path.push_back(in_sandbox(base::join(prefix, folder)));
    }
    tools_.environment = {"CC=" + front_of("cc"),
                          "CCACHE_DISABLE=1",
                          "CMAKE_BUILD_PARALLEL_LEVEL=1",
                          "CMAKE_POLICY_VERSION_MINIMUM=3.5",  // CMake 4 refuses older projects otherwise
                          "CXX=" + front_of("c++"),
                          "GIT_OPTIONAL_LOCKS=0",
                          "HOME=" + in_sandbox(sandbox::temp_folder),
                          "LC_ALL=C.UTF-8",
                          "PATH=" + base::join_words(path, ":"),
                          "PKG_CONFIG=" + front_of("pkg-config"),
                          "PKG_CONFIG_PATH=" + base::join_words(package_path, ":"),
                          "PYTHONDONTWRITEBYTECODE=1",
                          "TMPDIR=" + in_sandbox(sandbox::temp_folder)};
  }

  Toolchain& toolchain_;
  const Platform& platform_;
  HostFiles host_;
  engine::Engine& engine_;
  const ToolChoices& choices_;
  Tools tools_;
  // Tests look up "localhost", and the numbers of services.
  Words host_folders_{"/etc/hosts", "/etc/protocols", "/etc/services"};
  Words search_path_;
};

}  // namespace

Words foreign_helper_command(const std::string& verb) {
  return {base::join(sandbox::work_folder_mark, base::join(helpers_folder, foreign_helper)), verb};
}

Tools foreign_tools(Toolchain& toolchain, HostFiles host, const ToolChoices& choices, const Words& programs) {
  return ToolsMaker(toolchain, std::move(host), choices).make(programs);
}

}  // namespace actions
