// The bundled zig: its clang, its libc headers, and LLD. `zig cc` itself runs only to reveal a target's
// flags and to build its runtime; calling the tools directly is faster, reproducible and gives link maps.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "actions/helper.h"
#include "actions/paths.h"
#include "actions/toolchain/toolchain.h"
#include "base/installation.h"

namespace actions {
namespace {

constexpr Helper runtime_helper{"tenon-runtime", 1};

// The newest that zig 0.15 has stubs for, and what a build that asks nothing of this machine takes.
constexpr int newest_glibc = 42;
constexpr int fixed_glibc = 31;

std::string tool(std::string_view name) { return fmt::format("{}/bin/{}", toolchain_folder, name); }

// A C compiler's link flags, as the linker itself takes them.
void add_linker_flags(const Words& flags, Words& words) {
  for (const std::string& flag : flags) {
    if (flag.starts_with("-Wl,")) {
      base::append(words, base::split(flag.substr(4), ","));
    } else if (flag == "-rdynamic") {
      words.emplace_back("--export-dynamic");
    } else if (flag != "-Xlinker" && flag != "-pthread" && flag != "-pie" && !flag.starts_with("-fuse-ld=") &&
               !flag.starts_with("-flto") &&
               !(flag.starts_with("-l") && is_toolchain_library(flag.substr(2)))) {
      words.push_back(flag);
    }
  }
}

class ZigToolchain : public Toolchain {
 public:
  ZigToolchain(engine::Engine& engine, HostFiles& host, const Target& target, bool uses_host)
      : engine_(engine), host_(host) {
    engine::Reads& reads = engine.reads();
    const std::string folder = zig_folder(reads.variable("TENON_TOOLCHAIN_DIR"));
    const std::optional<std::string> identity = reads.text(base::join(folder, "identity"));
    const std::optional<std::string> real = reads.real_path(folder);
    if (!identity || !real) {
      throw base::Error("ENV0002", fmt::format("the zig toolchain is not in '{}'", folder),
                        "install it with scripts/quickstart or name it in TENON_TOOLCHAIN_DIR; or build with "
                        "this machine's compiler through `--toolchain host`");
    }
    tree_ = {std::string(toolchain_folder), engine::SealedTree{*real, *identity}};
    engine.publisher().link(tree_.path, *real);
    int glibc = fixed_glibc;
    if (uses_host)
      glibc =
          std::min(newest_glibc, std::stoi(reads.variable(engine::glibc_variable).value_or("").substr(2)));
    zig_target_ = fmt::format("{}.2.{}", target.triple, glibc);
  }

  const Compiler& compiler(bool cxx) override {
    if (compilers_[0].command.empty()) probe();
    return compilers_[cxx ? 1 : 0];
  }

  Words archiver() override { return {tool("zig"), "ar"}; }

  LinkCommand link(const LinkLine& line) override {
    const engine::ViewMount& runtime = runtime_of(line.has_cxx);
    Words words{"-m",
                "elf_x86_64",
                "-pie",
                "--eh-frame-hdr",
                "--gc-sections",
                "-znow",
                "--build-id=sha1",
                "-dynamic-linker",
                "/lib64/ld-linux-x86-64.so.2",
                "-o",
                line.output,
                "-Map=" + line.map,
                "@" + runtime.path + "/first.rsp",
                "--whole-archive"};
    base::append(words, line.whole_archives);
    words.emplace_back("--no-whole-archive");
    base::append(words, line.objects);
    add_linker_flags(line.flags, words);
    if (line.sees_host) {
      for (const char* folder : {"/usr/local/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"}) {
        words.push_back(fmt::format("-L{}", folder));
      }
    }
    for (const std::string& name : line.libraries) {
      if (!is_toolchain_library(name)) words.push_back("-l" + name);
    }
    words.insert(words.end(), {"--as-needed", "@" + runtime.path + "/last.rsp"});
    return {{tool("ld.lld")}, std::move(words), {runtime}};
  }

  engine::ViewSpec mounts(bool sees_host) override {
    engine::ViewSpec& known = mounts_[sees_host ? 1 : 0];
    if (!known.empty()) return known;
    known = sees_host ? host_.system() : HostFiles::loader();
    known.push_back(tree_);
    return known;
  }

  // After zig's own, or the machine's libc headers would shadow them.
  Words host_header_flags() const override {
    return {"-idirafter", "/usr/local/include", "-idirafter", "/usr/include/x86_64-linux-gnu",
            "-idirafter", "/usr/include"};
  }

  Words environment() const override { return {}; }

 private:
  void probe() {
    engine::Action action = helper_action(runtime_helper, {"flags", zig_target_}, {tree_});
    action.name = "probe " + zig_target_;
    action.kind = "probe";
    action.label = "zig for " + zig_target_;
    const Words lines = base::split(ask(engine_, std::move(action)), "\n");
    for (size_t cxx = 0; cxx < compilers_.size(); ++cxx) {
      // With a sysroot of its own, clang does not search the machine for gcc.
      compilers_[cxx] = {
          true,
          {tool("zig"), "clang", "--no-default-config", fmt::format("--sysroot={}", toolchain_folder)},
          cxx == 1 ? "clang++" : "clang",
          base::split(lines.at(cxx), " ")};
      base::append(compilers_[cxx].flags, Words{"-fPIC", "-fno-omit-frame-pointer"});
    }
  }

  const engine::ViewMount& runtime_of(bool cxx) {
    engine::ViewMount& runtime = runtimes_[cxx ? 1 : 0];
    if (!runtime.path.empty()) return runtime;
    const std::string language = cxx ? "c++" : "c";
    runtime.path = fmt::format("{}/{}/{}", runtimes_folder, zig_target_, language);
    engine::Action action = helper_action(runtime_helper, {language, zig_target_, runtime.path}, {tree_});
    action.name = "runtime " + runtime.path;
    action.kind = "runtime";
    action.label = fmt::format("the {} runtime for {}", cxx ? "C++" : "C", zig_target_);
    action.outputs = {{.name = "runtime", .is_folder = true, .publish = runtime.path}};
    action.policy.weight = uint64_t{1} << 40;
    runtime.source = engine::ProducedTree{{engine_.add(std::move(action))}};
    return runtime;
  }

  engine::Engine& engine_;
  HostFiles& host_;
  engine::ViewMount tree_;
  std::string zig_target_;
  std::array<Compiler, 2> compilers_;
  std::array<engine::ViewMount, 2> runtimes_;
  std::array<engine::ViewSpec, 2> mounts_;
};

}  // namespace

bool is_toolchain_library(std::string_view name) {
  constexpr std::string_view own[] = {"c",      "m",   "dl",     "pthread", "rt",    "util",
                                      "resolv", "c++", "c++abi", "stdc++",  "unwind"};
  return std::ranges::find(own, name) != std::end(own);
}

std::string zig_folder(const std::optional<std::string>& variable) {
  return variable ? std::filesystem::absolute(*variable).string()
                  : base::join(base::libexec_folder(), "toolchain");
}

std::unique_ptr<Toolchain> zig_toolchain(engine::Engine& engine, HostFiles& host, const Target& target,
                                         bool uses_host) {
  return std::make_unique<ZigToolchain>(engine, host, target, uses_host);
}

}  // namespace actions
