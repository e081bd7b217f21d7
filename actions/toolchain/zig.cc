// The bundled zig: its clang, its libc headers, and LLD. `zig cc` itself runs only to reveal a target's
// flags and to build its runtime; calling the tools directly is faster, reproducible and gives link maps.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>

#include "actions/helper.h"
#include "actions/kinds.h"
#include "actions/paths.h"
#include "actions/toolchain/bare_metal.h"
#include "actions/toolchain/lld.h"
#include "actions/toolchain/llvm.h"
#include "actions/toolchain/toolchain.h"
#include "actions/toolchain/windows_headers.h"
#include "base/filesystem.h"
#include "base/installation.h"

namespace actions {
namespace {

constexpr Helper runtime_helper{"tenon-runtime", 2};

// Those from `atomic` on are gcc's names for parts of the runtime.
constexpr std::string_view own_libraries[] = {"c",      "m",      "dl",     "pthread", "rt",       "util",
                                              "resolv", "c++",    "c++abi", "c++fs",   "unwind",   "atomic",
                                              "gcc",    "gcc_eh", "gcc_s",  "stdc++",  "stdc++fs", "supc++"};

// Macros that `zig cc` defines, and what takes the place of each.
constexpr std::pair<std::string_view, std::string_view> replaced_macros[] = {
    // The function std::unexpected, which C++17 removed, would clash with the class of C++23.
    {"-D_LIBCPP_ENABLE_CXX17_REMOVED_UNEXPECTED_FUNCTIONS", ""},
    // Users define these two themselves, and the headers have the same defaults.
    {"-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE",
     "-D_LIBCPP_HARDENING_MODE_DEFAULT=_LIBCPP_HARDENING_MODE_NONE"},
    {"-D_WIN32_WINNT=0x0a00", ""},
    // zig does not build this part of the library.
    {"-D_LIBCPP_HAS_TIME_ZONE_DATABASE", "-D_LIBCPP_HAS_TIME_ZONE_DATABASE=0"},
};

Words usable_flags(const Words& probed, bool cxx) {
  Words flags;
  for (const std::string& flag : probed) {
    const auto* replaced =
        std::ranges::find(replaced_macros, flag, &std::pair<std::string_view, std::string_view>::first);
    const std::string_view word =
        replaced == std::end(replaced_macros) ? std::string_view(flag) : replaced->second;
    if (!word.empty()) flags.emplace_back(word);
  }
  // Without it, <execution> and <syncstream> are empty.
  if (cxx) flags.emplace_back("-D_LIBCPP_ENABLE_EXPERIMENTAL");
  return flags;
}

bool names_unwinder(const Words& flags) {
  return std::ranges::any_of(flags, [](const std::string& flag) {
    return flag == "-lunwind" || flag == "-lgcc_s" || flag == "-lgcc_eh";
  });
}

std::string tool(std::string_view name) { return fmt::format("{}/bin/{}", toolchain_folder, name); }

class ZigToolchain : public Toolchain {
 public:
  ZigToolchain(Registry& registry, HostFiles& host, const Platform& asked, bool uses_host,
               DeclaredToolchain declared)
      : Toolchain(bundled_platform_for(asked).value()),
        asked_(asked),
        declared_(std::move(declared)),
        registry_(registry),
        engine_(registry.engine()),
        host_(host) {
    engine::Reads& reads = engine_.reads();
    const std::string folder = zig_folder(reads.variable("TENON_TOOLCHAIN_DIR"));
    const std::optional<std::string> identity = reads.text(base::join(folder, "identity"));
    const std::optional<std::string> real = reads.real_path(folder);
    if (!identity || !real) {
      throw base::Error("ENV0002", fmt::format("the zig toolchain is not in '{}'", folder),
                        "install it with scripts/quickstart or name it in TENON_TOOLCHAIN_DIR; or build with "
                        "this machine's compiler through `--toolchain host`");
    }
    tree_ = {std::string(toolchain_folder),
             engine::SealedTree{*real,
                                *identity,
                                {fmt::format("lib/libLLVM.so.{}", llvm_version),
                                 fmt::format("lib/libclang-cpp.so.{}", llvm_version), "lib/libstdc++.so.6",
                                 "lib/libgcc_s.so.1", "lib/libz.so.1", "lib/libzstd.so.1",
                                 "lib/libxml2.so.16", "lib/libiconv.so.2"}}};
    engine_.publisher().link(tree_.path, *real);
    zig_target_ = exact_target(uses_host).name();
    if (platform.format == Format::MachO) find_sdk();
  }

  const Compiler& compiler(bool cxx) override {
    if (!probe_) probe_ = add_probe();
    if (compilers_[0].command.empty()) read_probe();
    return compilers_[cxx ? 1 : 0];
  }

  Words archiver() override { return {tool("zig"), "ar"}; }

  LinkCommand link(const LinkLine& given) override {
    const LinkOptions options = read_link_options(platform, given);
    LinkLine line = given;
    line.has_cxx &= options.has_cxx_library;
    line.unwinds |= given.has_cxx && !line.has_cxx && !platform.loader.empty();
    // Every sanitizer asks the same of the rest of the link.
    if (!options.sanitizer.empty()) line.instrumentation = Instrumentation::Address;
    const bool borrows_cxx =
        line.loads_cxx_runtime || (line.shared && line.shares_cxx_runtime && platform.format == Format::Elf);
    const bool unwinds = line.unwinds || line.is_sanitized() ||
                         (!platform.loader.empty() && names_unwinder(line.library_flags));
    const engine::ViewMount& runtime = runtime_of(line.has_cxx && !borrows_cxx ? "c++"
                                                  : unwinds                    ? "unwind"
                                                                               : "c",
                                                  line.sees_host ? exact_target(true).name() : zig_target_);
    LinkCommand command = lld_command(platform, line, options, runtime.path);
    if (!sdk_.empty()) command.arguments.insert(command.arguments.end(), {"-syslibroot", sdk_});
    command.mounts.push_back(runtime);
    if (platform.format == Format::Pe) add_import_libraries(line.scratch, command);
    return command;
  }

  // A C compiler brings its own libc and its own helpers for arithmetic.
  CarriedRuntime carried_runtime(bool has_cxx) override {
    CarriedRuntime carried;
    if (!has_cxx || platform.is_bare_metal()) return carried;
    const engine::ActionId runtime =
        std::get<engine::ProducedTree>(runtime_of("c++", zig_target_).source).from.action;
    carried.archives = {{runtime, 0, "libc++.a"}, {runtime, 0, "libc++abi.a"}};
    if (platform.format == Format::Elf || platform.format == Format::Pe)
      carried.archives.push_back({runtime, 0, "libunwind.a"});
    if (platform.format == Format::Elf) carried.link_args = {"-lpthread", "-lm", "-ldl"};
    return carried;
  }

  DriverLink driver_link(bool cxx, Instrumentation instrumentation, bool sees_host) override {
    const bool is_sanitized = LinkLine{.instrumentation = instrumentation}.is_sanitized();
    const engine::ViewMount& runtime = runtime_of(cxx            ? "c++"
                                                  : is_sanitized ? "unwind"
                                                                 : "c",
                                                  sees_host ? exact_target(true).name() : zig_target_);
    DriverLink link{.flags = {"-nostdlib", "-fuse-ld=lld", "-B", tool("")},
                    .runtime = runtime.path,
                    .links_as_needed = !platform.loader.empty() && !is_sanitized,
                    .mounts = {runtime}};
    if (instrumentation != Instrumentation::None) {
      // clang finds its runtimes only under a triple that has no version of Linux.
      link.flags.insert(link.flags.end(), {"-resource-dir", clang_resource_folder(),
                                           fmt::format("--target={}", platform.triple)});
    }
    if (is_sanitized && !cxx) link.flags.emplace_back("-fno-sanitize-link-c++-runtime");
    if (platform.format == Format::Elf && platform.is_static()) link.flags.emplace_back("-static");
    if (platform.format == Format::MachO)
      link.last = {base::join(toolchain_folder, "lib/zig/libc/darwin/libSystem.tbd")};
    if (!sdk_.empty()) link.flags.insert(link.flags.end(), {"-Xlinker", "-syslibroot", "-Xlinker", sdk_});
    if (platform.format == Format::Elf && platform.arch == "x86_64") link.last = {clang_builtins()};
    for (const std::string_view name : own_libraries) link.dropped.push_back(fmt::format("-l{}", name));
    for (const std::string_view name : windows_runtime_libraries) {
      if (platform.format == Format::Pe) link.dropped.push_back(fmt::format("-l{}", name));
    }
    return link;
  }

  std::optional<engine::ViewMount> windows_kit() override {
    if (platform.format != Format::Pe || windows_kit_) return windows_kit_;
    engine::Action action = helper_action(runtime_helper, {"windows", zig_target_}, {tree_});
    const std::string path = fmt::format("{}/{}/windows", runtimes_folder, zig_target_);
    action.name = "runtime " + path;
    action.kind = kind("runtime");
    action.label = "the import libraries and the resource compiler for " + zig_target_;
    action.outputs = {{.name = "windows", .is_folder = true, .publish = path}};
    action.policy = {.made_once = true, .reads_no_view = true, .priority = uint64_t{1} << 40};
    return windows_kit_ = {
               path, engine::ProducedTree{{registry_.add(std::move(action), {.is_third_party = true})}}};
  }

  std::optional<engine::ViewMount> openmp_runtime() override {
    if (platform.is_host() && !openmp_) openmp_ = add_part("openmp", "OpenMP's library");
    return openmp_;
  }

  std::string companion(const std::string& name, bool /*cxx*/) override {
    return tool(llvm_program(name == "nm" || name.starts_with("obj") ? "llvm-" + name : name));
  }

  engine::ViewSpec mounts(bool sees_host, const Words& folders) override {
    engine::ViewSpec mounts = sees_host ? host_.system(folders) : loader_;
    mounts.push_back(tree_);
    base::append(mounts, declared_.trees);
    if (platform.format == Format::Pe) {
      if (!spellings_) spellings_ = add_part(spellings_part, "the names of Windows' headers");
      mounts.push_back(*spellings_);
    }
    return mounts;
  }

  // After zig's own, or the machine's libc headers would shadow them.
  Words host_header_flags() const override {
    Words flags = system_header_flags();
    // zig's headers serve every version of glibc, and choose by this macro.
    if (const Platform exact = exact_target(true); exact.name() != zig_target_)
      flags.insert(flags.end(), {"-U__GLIBC_MINOR__", fmt::format("-D__GLIBC_MINOR__={}", exact.glibc)});
    return flags;
  }

  bool is_bundled() const override { return true; }
  bool finds_host_libraries() const override { return false; }
  std::string apple_sdk() const override { return sdk_; }

  Words environment() const override { return {}; }

 private:
  // An SDK of this machine gets a place in out/, so that no command or output names its folder.
  void find_sdk() {
    require_sysroot(declared_, engine_);
    sdk_ = declared_.sysroot.value;
    if (sdk_.empty()) sdk_ = engine_.reads().variable("SDKROOT").value_or("");
    if (sdk_.empty() || (!sdk_.starts_with('/') && !declared_.sysroot.value.empty())) return;
    const std::optional<std::string> real =
        sdk_.starts_with('/') ? engine_.reads().real_path(sdk_) : std::nullopt;
    if (!real) {
      throw base::Error("ENV0002",
                        fmt::format("$SDKROOT is '{}', which is no absolute path of a folder", sdk_),
                        "set it to a copy of MacOSX.sdk, or unset it");
    }
    sdk_ = base::join(toolchain_trees_folder, "+sdk");
    declared_.trees.push_back({sdk_, engine::LocalTree{*real}});
    engine_.publisher().link(sdk_, *real);
  }

  Words flags_for(const Words& probed, bool cxx) const {
    Words flags = usable_flags(probed, cxx);
    if (platform.is_bare_metal()) {
      flags = bare_metal_flags(asked_, flags, cxx);
    } else {
      base::append(flags, platform.format == Format::Wasm ? Words{"-mcpu=lime1", "-fno-exceptions"}
                                                          : Words{"-fPIC", "-fno-omit-frame-pointer"});
    }
    if (platform.format == Format::Pe) base::append(flags, any_spelling_flags(platform));
    if (!sdk_.empty()) {
      // The headers of its frameworks expect its own libc's.
      const auto libc = std::ranges::find_if(
          flags, [](const std::string& word) { return base::contains(word, "/libc/include/"); });
      flags.insert(libc, {sdk_ + "/usr/include", "-isystem"});
      flags.insert(flags.end(), {"-iframework", sdk_ + "/System/Library/Frameworks"});
    }
    base::append(flags, declared_.flags);
    return flags;
  }

  // With a version of glibc, if it has one: the user's choice, this machine's, or the fixed one.
  Platform exact_target(bool uses_host) const {
    Platform exact = platform;
    if (exact.glibc != 0 || platform.loader.empty()) return exact;
    exact.glibc =
        uses_host && platform.is_host()
            ? std::min(newest_glibc,
                       std::stoi(engine_.reads().variable(engine::glibc_variable).value_or("").substr(2)))
            : fixed_glibc;
    return exact;
  }

  // A folder that tenon-runtime writes in a moment, so no line of progress tells of it.
  engine::ViewMount add_part(std::string_view name, const std::string& label) {
    engine::Action action = helper_action(runtime_helper, {std::string(name)}, {tree_});
    const std::string path = fmt::format("{}/{}/{}", runtimes_folder, zig_target_, name);
    action.name = "import " + path;
    action.kind = kind("import");
    action.label = label;
    action.outputs = {{.name = std::string(name), .is_folder = true, .publish = path}};
    action.policy = {.reads_no_view = true, .priority = before_compiles};
    return {path, engine::ProducedTree{{registry_.add(std::move(action), {.is_third_party = true})}}};
  }

  engine::ActionId add_probe() {
    engine::Action action = helper_action(runtime_helper, {"flags", zig_target_}, {tree_});
    action.name = "probe " + zig_target_;
    action.kind = kind("probe");
    action.label = "zig for " + zig_target_;
    return registry_.add(std::move(action), {.is_third_party = true});
  }

  void read_probe() {
    const Words lines = base::split(engine_.result(*probe_)->log, "\n");
    for (size_t cxx = 0; cxx < compilers_.size(); ++cxx) {
      // With a sysroot of its own, clang does not search the machine for gcc.
      compilers_[cxx] = {
          true,
          {tool("zig"), "clang", "--no-default-config", fmt::format("--sysroot={}", toolchain_folder)},
          cxx == 1 ? "clang++" : "clang",
          flags_for(base::split(lines.at(cxx), " "), cxx == 1)};
    }
  }

  // zig has the list of symbols of each of Windows' own DLLs.
  void add_import_libraries(const std::string& folder, LinkCommand& command) {
    std::set<std::string> added;
    for (std::string& word : command.arguments) {
      if (!word.starts_with("-l")) continue;
      const std::string name = base::lower_case(word.substr(2));
      const std::optional<engine::ActionId> made = import_library(name);
      if (!made) continue;
      word = fmt::format("{}/lib{}.a", folder, name);
      if (added.insert(name).second) command.inputs.push_back({word, engine::Produced{*made}});
    }
  }

  std::optional<engine::ActionId> import_library(const std::string& name) {
    if (const auto known = imports_.find(name); known != imports_.end()) return known->second;
    for (const std::string& list : symbol_lists_for(platform, name)) {
      if (base::type_of(base::join(std::get<engine::SealedTree>(tree_.source).source, list)) !=
          base::FileType::File)
        continue;
      engine::Action action = helper_action(runtime_helper, {"import", zig_target_, list}, {tree_});
      action.name = "import " + name;
      action.kind = kind("import");
      action.label = name + ".dll";
      action.outputs = {{"library"}};
      return imports_[name] = registry_.add(std::move(action), {.is_third_party = true});
    }
    return std::nullopt;
  }

  const engine::ViewMount& runtime_of(const std::string& wanted, const std::string& zig_target) {
    const std::string language = platform.is_bare_metal() ? "c" : wanted;
    const std::string path = fmt::format("{}/{}/{}", runtimes_folder, zig_target, language);
    engine::ViewMount& runtime = runtimes_[path];
    if (!runtime.path.empty()) return runtime;
    runtime.path = path;
    engine::ViewSpec mounts{tree_};
    // A package brings some, which have the bytes that the action would make. So they stay out of its key.
    const std::string ready = fmt::format(
        "{}/runtimes/{}/{}/{}", base::libexec_folder(),
        base::split(std::get<engine::SealedTree>(tree_.source).identity, "\n").at(0), zig_target, language);
    if (base::type_of(ready) == base::FileType::Folder)
      mounts.push_back({ready_runtime_folder(), engine::SealedTree{ready}});
    engine::Action action = helper_action(
        runtime_helper, {platform.is_bare_metal() ? "bare" : language, zig_target, runtime.path},
        std::move(mounts));
    action.name = "runtime " + runtime.path;
    action.kind = kind("runtime");
    action.label = fmt::format("the {} runtime for {}",
                               language == "c++" ? "C++"
                               : language == "c" ? "C"
                                                 : "unwinding C",
                               zig_target);
    action.outputs = {{.name = "runtime", .is_folder = true, .publish = runtime.path}};
    action.policy = {.made_once = true, .reads_no_view = true, .priority = uint64_t{1} << 40};
    runtime.source = engine::ProducedTree{{registry_.add(std::move(action), {.is_third_party = true})}};
    return runtime;
  }

  Platform asked_;  // as the user spells it
  DeclaredToolchain declared_;
  std::string sdk_;
  Registry& registry_;
  engine::Engine& engine_;
  HostFiles& host_;
  engine::ViewMount tree_;
  std::string zig_target_;
  std::optional<engine::ActionId> probe_;
  std::array<Compiler, 2> compilers_;
  std::map<std::string, engine::ViewMount> runtimes_;
  std::map<std::string, engine::ActionId> imports_;
  std::optional<engine::ViewMount> windows_kit_;
  std::optional<engine::ViewMount> openmp_;
  std::optional<engine::ViewMount> spellings_;
  engine::ViewSpec loader_ = HostFiles::loader();
};

}  // namespace

bool is_toolchain_library(std::string_view name) {
  return std::ranges::find(own_libraries, name) != std::end(own_libraries);
}

std::string zig_folder(const std::optional<std::string>& variable) {
  return variable ? base::absolute_path(*variable) : base::join(base::libexec_folder(), "toolchain");
}

std::unique_ptr<Toolchain> zig_toolchain(Registry& registry, HostFiles& host, const Platform& platform,
                                         bool uses_host, DeclaredToolchain declared) {
  return std::make_unique<ZigToolchain>(registry, host, platform, uses_host, std::move(declared));
}

}  // namespace actions
