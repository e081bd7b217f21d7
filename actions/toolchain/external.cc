// A gcc or clang that does not come with Tenon: this machine's $CC, or the one that a manifest declares.
//
// The programs, headers and libraries of one on this machine are observed like any input. One in a fetched
// tree sees nothing of this machine but the shared libraries that it needs to run.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "actions/kinds.h"
#include "actions/paths.h"
#include "actions/toolchain/architecture.h"
#include "actions/toolchain/bare_metal.h"
#include "actions/toolchain/driver_link.h"

namespace actions {
namespace {

// It leaves words such as "family_gcc 12", "arch_arm" and "os_none".
std::string probe_source() {
  std::string text =
      "#if defined __clang__\nfamily_clang __clang_major__\n#elif defined __GNUC__\nfamily_gcc "
      "__GNUC__\n#endif\n"
      "#if defined __linux__\nos_linux\n#elif defined _WIN32\nos_windows\n#elif defined __APPLE__\nos_macos\n"
      "#elif defined __wasi__\nos_wasi\n#elif !defined __unix__\nos_none\n#endif\n#if 0\n";
  for (const Architecture& row : architectures)
    text += fmt::format("#elif {}\narch_{}\n", row.condition, row.name);
  return text + "#endif\n";
}

// What follows `start` in a word of the probe's answer, and the word after that.
std::pair<std::string, std::string> answer_to(std::string_view start, const std::string& answer) {
  const Words words = base::split(answer, " \n");
  const auto found =
      std::ranges::find_if(words, [&](const std::string& word) { return word.starts_with(start); });
  if (found == words.end()) return {};
  return {found->substr(start.size()), found + 1 == words.end() ? "" : *(found + 1)};
}

class ExternalToolchain : public Toolchain {
 public:
  ExternalToolchain(Registry& registry, HostFiles& host, const Platform& platform, DeclaredToolchain declared)
      : Toolchain(platform),
        registry_(registry),
        engine_(registry.engine()),
        host_(host),
        declared_(std::move(declared)) {
    require_sysroot(declared_, engine_);
    commands_[0] = find(declared_.cc, "CC", "cc");
    commands_[1] = find(declared_.cxx, "CXX", "c++");
    archiver_ = find(declared_.ar, "AR", "ar");
    for (const engine::ViewMount& tree : declared_.trees) {
      const auto* fetched = std::get_if<engine::ProducedTree>(&tree.source);
      if (fetched != nullptr && base::below(tree.path, declared_.cc.value))
        loaded_libraries_ = libraries_loaded_by(*fetched, engine_);
    }
  }

  const Compiler& compiler(bool cxx) override {
    std::optional<Compiler>& known = compilers_[cxx ? 1 : 0];
    if (known) return *known;
    const Words command = cxx ? require(commands_[1], declared_.cxx, "CXX", "c++")
                              : require(commands_[0], declared_.cc, "CC", "cc");
    const std::string answer = probe(command, cxx ? "c++" : "c");
    Compiler compiler = compiler_for(command, answer);
    Words whole = command;
    base::append(whole, compiler.flags);
    require_platform(command, whole == command ? answer : probe(whole, cxx ? "c++ flags" : "c flags"));
    return known.emplace(std::move(compiler));
  }

  bool has_cxx() const override { return !commands_[1].empty(); }

  Words archiver() override { return require(archiver_, declared_.ar, "AR", "ar"); }

  LinkCommand link(const LinkLine& line) override {
    return driver_link_command(platform, compiler(line.has_cxx), line);
  }

  CarriedRuntime carried_runtime(bool has_cxx) override {
    return {{}, has_cxx ? Words{"-lstdc++", "-lm"} : Words()};
  }

  DriverLink driver_link(bool /*cxx*/, Instrumentation /*instrumentation*/, bool /*sees_host*/) override {
    return {};
  }

  std::optional<engine::ViewMount> windows_kit() override { return std::nullopt; }
  std::optional<engine::ViewMount> openmp_runtime() override { return std::nullopt; }

  std::string companion(const std::string& name, bool cxx) override {
    compiler(cxx);
    if (std::optional<std::string> found = beside_compiler(name, commands_[cxx ? 1 : 0])) return *found;
    return platform.is_host() && !is_pinned() ? find_program(name, engine_.reads()).value_or("") : "";
  }

  engine::ViewSpec mounts(bool sees_host, const Words& folders) override {
    Words all = folders;
    base::append(all, library_folders_of(platform));
    engine::ViewSpec mounts = is_pinned() && !sees_host && !declared_.sysroot.value.starts_with('/')
                                  ? loaded_libraries_
                                  : host_.system(all);
    base::append(mounts, declared_.trees);
    return mounts;
  }

  bool is_bundled() const override { return false; }
  bool finds_host_libraries() const override {
    return platform.is_host() && !is_pinned() && declared_.sysroot.value.empty();
  }

  Words host_header_flags() const override {
    return finds_host_libraries() ? Words() : system_header_flags();
  }

  Words environment() const override {
    // `cc` is often ccache in disguise, which has no home here and nothing to add.
    return {
        "PATH=" + base::join_words(search_path_, ":") + (search_path_.empty() ? "" : ":") + "/usr/bin:/bin",
        "CCACHE_DISABLE=1"};
  }

 private:
  bool is_declared() const { return !declared_.name.value.empty(); }
  bool is_pinned() const { return !loaded_libraries_.empty(); }

  std::optional<std::string> locate(const std::string& word) {
    if (base::below(out_folder, word) && is_declared())
      return type_at(word, declared_, engine_) == base::FileType::File ? std::optional(word) : std::nullopt;
    std::optional<std::string> path = find_program(word, engine_.reads());
    if (!path) return std::nullopt;
    host_.add_program(*path);
    const std::string folder(base::parent(*path));
    if (base::basename(folder) == "bin" && folder != "/usr/bin")
      base::append_new(search_path_, Words{folder});
    return path;
  }

  // That of the compiler's own version lies beside its real file: x86_64-linux-gnu-gcov-12, or llvm-cov.
  std::optional<std::string> beside_compiler(const std::string& tool, const Words& compiler) {
    for (const std::string& word : compiler) {
      if (word.starts_with('-')) break;
      const std::string real = word.starts_with('/') ? engine_.reads().real_path(word).value_or(word) : word;
      // clang++ must keep its name, and is a link too.
      for (const std::string& cc : tool == "c++" ? Words{word, real} : Words{real, word}) {
        for (const std::string& name : names_beside(cc, tool)) {
          // The plain name beside a cross compiler is this machine's own tool.
          if (name == tool && !platform.is_host() && base::parent(cc) == "/usr/bin") continue;
          if (std::optional<std::string> found = locate(base::join(base::parent(cc), name))) return found;
        }
      }
    }
    return std::nullopt;
  }

  // Empty when there is no such program, which matters only if it is needed.
  Words find(const DeclaredToolchain::Key& key, std::string_view variable, const std::string& tool) {
    const std::string given = is_declared() ? key.value : engine_.reads().variable(variable).value_or("");
    if (given.empty() && platform.has_own_compiler) {
      const std::optional<std::string> found = beside_compiler(tool, commands_[0]);
      if (found || is_pinned() || !platform.is_host()) return found ? Words{*found} : Words();
    }
    Words words =
        is_declared() && !given.empty() ? Words{given} : base::split(given.empty() ? tool : given, " \t");
    for (std::string& word : words) {
      if (word.starts_with('-')) break;  // before it, a wrapper may name the compiler
      const std::optional<std::string> path = locate(word);
      if (!path && &word == &words.front()) return {};
      word = path.value_or(word);
    }
    return words;
  }

  Words require(const Words& command, const DeclaredToolchain::Key& key, std::string_view variable,
                const std::string& tool) {
    if (!command.empty()) return command;
    const std::string& name = declared_.name.value;
    if (!key.value.empty()) {
      throw base::Error(
          "ENV0002", fmt::format("the toolchain '{}' names a program that is not there", name),
          base::below(out_folder, key.value)
              ? "write the path from the top of the tree; an archive's single top folder is dropped"
          : base::contains(key.value, " ") ? "name the program alone, and put its arguments in `flags`"
                                           : "install it, put it on PATH, or write its whole path",
          key.span);
    }
    if (is_declared()) {
      throw base::Error("ENV0002",
                        fmt::format("the toolchain '{}' has no '{}' beside its compiler", name,
                                    names_beside(declared_.cc.value, tool).front()),
                        fmt::format("install it, or name it with `{}` under [toolchain.{}]",
                                    base::lower_case(variable), name),
                        declared_.name.span);
    }
    const std::optional<std::string> chosen = engine_.reads().variable(variable);
    throw base::Error("ENV0002",
                      chosen ? fmt::format("${} is '{}', and there is no such program", variable, *chosen)
                      : platform.is_host()
                          ? fmt::format("the host toolchain needs '{}', which is not on PATH", tool)
                          : fmt::format("the host toolchain needs '{}' for {}, and there is none beside $CC",
                                        tool, platform.name()),
                      fmt::format("install it, set ${}, or build with `--toolchain zig`", variable));
  }

  std::string probe(const Words& command, const std::string& name) {
    const std::string source = base::join(inputs_folder, "family.c");
    engine::ViewSpec view = mounts(false, {});
    view.push_back({std::string(inputs_folder), engine::InputFolder{}});
    engine::Action action{.name = "probe " + name,
                          .kind = kind("probe"),
                          .label = base::shell_line(command),
                          .arguments = command,
                          .environment = environment()};
    base::append(action.arguments, Words{"-E", "-P", "-x", "c", source});
    action.inputs = {{source, engine::Literal{probe_source()}}};
    action.view = std::make_shared<const engine::ViewSpec>(std::move(view));
    auto known = probes_.find(name);
    if (known == probes_.end())
      known = probes_.emplace(name, registry_.add(std::move(action), {.is_third_party = true})).first;
    return engine_.result(known->second)->log;
  }

  Compiler compiler_for(const Words& command, const std::string& answer) const {
    const auto [family, version] = answer_to("family_", answer);
    if (family.empty()) {
      throw base::Error("ENV0002", fmt::format("'{}' is neither gcc nor clang", base::shell_line(command)),
                        is_declared() ? "name one of them in `cc`"
                                      : "set $CC and $CXX to one of them, or build with `--toolchain zig`");
    }
    Compiler compiler{.is_clang = family == "clang", .command = command, .ide_name = command.front()};
    std::from_chars(version.data(), version.data() + version.size(), compiler.version);
    // gcc otherwise calls readlink for every folder above every system header, and the observer sees each.
    if (!compiler.is_clang) compiler.command.emplace_back("-fno-canonical-system-headers");
    // In a tree, the compiler then names its own headers by relative paths.
    if (!command.front().starts_with('/') ||
        (!compiler.is_clang && base::parent(command.front()) == "/usr/bin" && platform.is_host()))
      compiler.command.emplace_back("-no-canonical-prefixes");
    if (compiler.is_clang && is_declared()) compiler.flags.push_back("--target=" + platform.triple);
    if (!compiler.is_clang && is_declared() && answer_to("arch_", answer).first == "arm")
      compiler.flags = gcc_processor_flags(platform, declared_.flags);
    if (!declared_.sysroot.value.empty()) compiler.flags.push_back("--sysroot=" + declared_.sysroot.value);
    base::append(compiler.flags, declared_.flags);
    return compiler;
  }

  void require_platform(const Words& command, const std::string& answer) const {
    const std::string arch = answer_to("arch_", answer).first;
    const std::string os = answer_to("os_", answer).first;
    // $CC may hold -m32, and a compiler for Linux can build a kernel or firmware.
    const bool has_arch = arch == platform.arch || architecture_named(platform.arch) == nullptr ||
                          (arch == "x86" && !platform.has_own_compiler);
    if (has_arch && (os == platform.os || os.empty() || (platform.is_bare_metal() && os == "linux"))) return;
    const std::string message = fmt::format(
        "'{}' builds for {} {}, and the build is for {}", base::shell_line(command),
        arch.empty() ? "another processor's" : arch, os == "none" ? "without a system" : os, platform.name());
    if (!is_declared()) {
      throw base::Error("ENV0002", message,
                        "declare it in tenon.toml: under [toolchain.NAME], write its `cc` and its `target`; "
                        "then build with `--toolchain NAME`");
    }
    throw base::Error(
        "ENV0002", message,
        fmt::format("correct `target`, `cc` or `flags` under [toolchain.{}]", declared_.name.value),
        declared_.target.value.empty() ? declared_.cc.span : declared_.target.span);
  }

  Registry& registry_;
  engine::Engine& engine_;
  HostFiles& host_;
  DeclaredToolchain declared_;  // empty for $CC
  engine::ViewSpec loaded_libraries_;
  Words search_path_;
  std::array<Words, 2> commands_;
  Words archiver_;
  std::map<std::string, engine::ActionId> probes_;
  std::array<std::optional<Compiler>, 2> compilers_;
};

}  // namespace

std::unique_ptr<Toolchain> external_toolchain(Registry& registry, HostFiles& host, const Platform& platform,
                                              DeclaredToolchain declared) {
  return std::make_unique<ExternalToolchain>(registry, host, platform, std::move(declared));
}

}  // namespace actions
