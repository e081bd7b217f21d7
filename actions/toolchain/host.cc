// The machine's own gcc or clang. Its programs, headers and libraries are observed like any input.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "actions/compile/profile_flags.h"
#include "actions/kinds.h"
#include "actions/paths.h"
#include "actions/toolchain/toolchain.h"

namespace actions {
namespace {

class HostToolchain : public Toolchain {
 public:
  HostToolchain(Registry& registry, HostFiles& host)
      : Toolchain(host_platform),
        registry_(registry),
        engine_(registry.engine()),
        host_(host),
        commands_{find("CC", "cc"), find("CXX", "c++")},
        archiver_(find("AR", "ar")) {}

  const Compiler& compiler(bool cxx) override {
    std::optional<Compiler>& known = compilers_[cxx ? 1 : 0];
    if (known) return *known;
    const Words command = cxx ? require(commands_[1], "CXX", "c++") : require(commands_[0], "CC", "cc");
    std::optional<engine::ActionId>& probe = probes_[cxx ? 1 : 0];
    if (!probe) probe = add_probe(command, cxx);
    known = compiler_for(command, engine_.result(*probe)->log);
    return *known;
  }

  Words archiver() override { return require(archiver_, "AR", "ar"); }

  LinkCommand link(const LinkLine& line) override {
    const Compiler& driver = compiler(line.has_cxx);
    LinkCommand command{driver.command, {"-o", output_path(line.output)}};
    Words options = elf_options(line, command);
    for (const Export& entry : line.exports) options.push_back("--require-defined=" + entry.symbol);
    Words& words = command.arguments;
    for (const std::string& option : options) words.insert(words.end(), {"-Xlinker", option});
    if (line.shared) words.emplace_back("-shared");
    if (line.lto)
      words.insert(words.end(),
                   {"-flto", fmt::format("-O{}", line.optimisation), "-frandom-seed=" + line.output});
    // By default LLVM counts cores in /proc/cpuinfo, and complains that a step has none.
    if (line.lto && driver.is_clang) words.emplace_back("-Wl,-plugin-opt=jobs=all");
    if (line.optimises() && driver.is_clang) command.threads_option = "-Wl,-plugin-opt=jobs=";
    // gcc's plain -flto runs one process at a time.
    if (!driver.is_clang && std::ranges::count(line.flags, "-flto=auto") > 0)
      command.threads_option = "-flto=";
    base::append(words, instrumentation_flags(line.instrumentation, driver));
    base::append(words, line.objects);
    words.emplace_back("-Wl,--whole-archive");
    base::append(words, line.whole_archives);
    words.emplace_back("-Wl,--no-whole-archive");
    base::append(words, line.flags);
    words.emplace_back("-Wl,--start-group");
    base::append(words, line.archives);
    // A run path serves only what the binary itself names, and one of these may need another.
    words.emplace_back("-Wl,--push-state,--no-as-needed");
    base::append(words, line.dylibs);
    words.emplace_back("-Wl,--pop-state");
    base::append(words, line.late_archives);
    base::append(words, line.library_flags);
    words.emplace_back("-Wl,--end-group");
    return command;
  }

  CarriedRuntime carried_runtime(bool has_cxx) override {
    return {{}, has_cxx ? Words{"-lstdc++", "-lm"} : Words()};
  }

  DriverLink driver_link(bool /*cxx*/, Instrumentation /*instrumentation*/, bool /*sees_host*/) override {
    return {};
  }

  std::optional<engine::ViewMount> windows_kit() override { return std::nullopt; }
  std::optional<engine::ViewMount> openmp_runtime() override { return std::nullopt; }

  // That of the compiler's own version lies beside its real file: x86_64-linux-gnu-gcov-12, or llvm-cov.
  std::string companion(const std::string& name, bool cxx) override {
    engine::Reads& reads = engine_.reads();
    for (const std::string& word : compiler(cxx).command) {
      const std::string real = word.starts_with('/') ? reads.real_path(word).value_or(word) : "";
      const std::string beside = base::join(
          base::parent(real), name == "gcov" ? base::replace_all(base::basename(real), "gcc", name) : name);
      if (!real.empty() && beside != real && reads.stamp(beside).executable) return beside;
    }
    return find_program(name, reads).value_or("");
  }

  engine::ViewSpec mounts(bool /*sees_host*/, const Words& folders) override { return host_.system(folders); }

  bool is_bundled() const override { return false; }

  Words host_header_flags() const override { return {}; }

  Words environment() const override {
    // `cc` is often ccache in disguise, which has no home here and nothing to add.
    return {"PATH=" + base::join_words(folders_, ":") + (folders_.empty() ? "" : ":") + "/usr/bin:/bin",
            "CCACHE_DISABLE=1"};
  }

 private:
  // Empty when there is no such program, which matters only if it is needed.
  Words find(std::string_view variable, const std::string& fallback) {
    Words words = base::split(engine_.reads().variable(variable).value_or(fallback), " \t");
    for (std::string& word : words) {
      const bool first = &word == &words.front();
      if (word.starts_with('-')) break;  // before it, a wrapper may name the compiler
      const std::optional<std::string> path = find_program(word, engine_.reads());
      if (!path && first) return {};
      if (!path) continue;
      word = *path;
      host_.add_program(word);
      const std::string folder(base::parent(word));
      const bool known = folder == "/usr/bin" || std::ranges::find(folders_, folder) != folders_.end();
      if (base::basename(folder) == "bin" && !known) folders_.push_back(folder);
    }
    return words;
  }

  Words require(const Words& command, std::string_view variable, std::string_view fallback) {
    if (!command.empty()) return command;
    const std::optional<std::string> chosen = engine_.reads().variable(variable);
    throw base::Error("ENV0002",
                      chosen ? fmt::format("${} is '{}', and there is no such program", variable, *chosen)
                             : fmt::format("the host toolchain needs '{}', which is not on PATH", fallback),
                      fmt::format("install it, set ${}, or build with `--toolchain zig`", variable));
  }

  engine::ActionId add_probe(const Words& command, bool cxx) {
    const std::string source = base::join(inputs_folder, "family.c");
    engine::ViewSpec view = mounts(true, {});
    view.push_back({std::string(inputs_folder), engine::InputFolder{}});
    engine::Action action{.name = cxx ? "probe c++" : "probe c",
                          .kind = kind("probe"),
                          .label = base::shell_line(command),
                          .arguments = command,
                          .environment = environment()};
    base::append(action.arguments, Words{"-E", "-P", "-x", "c", source});
    action.inputs = {{source, engine::Literal{"#if defined __clang__\nfamily_clang __clang_major__\n"
                                              "#elif defined __GNUC__\nfamily_gcc __GNUC__\n#endif\n"}}};
    action.view = std::make_shared<const engine::ViewSpec>(std::move(view));
    return registry_.add(std::move(action), {.is_third_party = true});
  }

  static Compiler compiler_for(const Words& command, const std::string& answer) {
    Compiler compiler{
        .is_clang = base::contains(answer, "family_clang"), .command = command, .ide_name = command.front()};
    if (!compiler.is_clang && !base::contains(answer, "family_gcc")) {
      throw base::Error("ENV0002", fmt::format("'{}' is neither gcc nor clang", base::shell_line(command)),
                        "set $CC and $CXX to one of them, or build with `--toolchain zig`");
    }
    const Words words = base::split(answer.substr(answer.find("family_")), " \n");
    if (words.size() > 1)
      std::from_chars(words[1].data(), words[1].data() + words[1].size(), compiler.version);
    // gcc otherwise calls readlink for every folder above every system header, and the observer sees each.
    if (!compiler.is_clang) compiler.command.emplace_back("-fno-canonical-system-headers");
    if (!compiler.is_clang && base::parent(command.front()) == "/usr/bin")
      compiler.command.emplace_back("-no-canonical-prefixes");
    return compiler;
  }

  Registry& registry_;
  engine::Engine& engine_;
  HostFiles& host_;
  Words folders_;
  std::array<Words, 2> commands_;
  Words archiver_;
  std::array<std::optional<engine::ActionId>, 2> probes_;
  std::array<std::optional<Compiler>, 2> compilers_;
};

}  // namespace

std::unique_ptr<Toolchain> host_toolchain(Registry& registry, HostFiles& host) {
  return std::make_unique<HostToolchain>(registry, host);
}

}  // namespace actions
