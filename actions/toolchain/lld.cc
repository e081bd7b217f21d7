#include "actions/toolchain/lld.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/link/strip.h"
#include "actions/paths.h"
#include "actions/toolchain/llvm.h"
#include "base/text.h"

namespace actions {
namespace {

class Line {
 public:
  Line(const Platform& platform, const LinkLine& line, const LinkOptions& options, const std::string& runtime)
      : platform_(platform), line_(line), options_(options), runtime_(runtime) {}

  LinkCommand write() && {
    add({"-o", output_path(line_.output)});
    // By default LLD counts cores in /proc/cpuinfo, and complains that a step has none. The output is the
    // same for any number of jobs.
    add({"--thinlto-jobs=all"});
    if (line_.optimises()) limit_threads();
    if (line_.purpose == LinkLine::Purpose::BindingCheck) add({"--error-limit=0"});
    switch (platform_.format) {
      case Format::Elf:
        elf();
        break;
      case Format::Pe:
        pe();
        break;
      case Format::MachO:
        mach_o();
        break;
      case Format::Wasm:
        wasm();
        break;
    }
    add_runtime();
    return std::move(command_);
  }

 private:
  void add(const Words& words) { base::append(command_.arguments, words); }
  void use(std::string_view linker) {
    command_.program = {fmt::format("{}/bin/{}", toolchain_folder, linker)};
  }

  // A PDB holds the linker's command line, which must not depend on the number of jobs.
  void limit_threads() {
    const auto asks_for_pdb = [](const std::string& flag) {
      return base::contains(base::lower_case(flag), "pdb");
    };
    if (platform_.format == Format::Pe && std::ranges::any_of(line_.flags, asks_for_pdb)) {
      add({"--thinlto-jobs=1"});
    } else {
      command_.threads_option = "--thinlto-jobs=";
    }
  }

  void add_start_files(std::string_view list) {
    if (options_.has_start_files) add({fmt::format("@{}/{}.rsp", runtime_, list)});
  }

  void add_runtime() {
    if (options_.has_libc) {
      add({"@" + runtime_ + "/last.rsp"});
    } else if (options_.has_builtins) {
      add({runtime_ + (platform_.format == Format::Pe ? "/libclang_rt.builtins.a" : "/libcompiler_rt.a")});
    }
    if (options_.has_builtins && platform_.format == Format::Elf && platform_.arch == "x86_64")
      add({clang_builtins()});
  }

  Words kind_of_program() const {
    if (options_.is_static && options_.is_position_independent)
      return {"-static", "-pie", "--no-dynamic-linker"};
    if (options_.is_static || platform_.is_static()) return {"-static"};
    return {options_.is_position_independent ? "-pie" : "--no-pie", "-dynamic-linker",
            std::string(platform_.loader)};
  }

  // LLD searches every archive for every symbol, whatever their order.
  void add_inputs() {
    const bool apple = platform_.format == Format::MachO;
    add(line_.objects);
    if (!apple) add({"--whole-archive"});
    for (const std::string& archive : line_.whole_archives)
      add(apple ? Words{"-force_load", archive} : Words{archive});
    if (!apple) add({"--no-whole-archive"});
    add(options_.flags);
    add(line_.archives);
    add(line_.dylibs);
    add(line_.late_archives);
    add(options_.library_flags);
  }

  void add_instrumentation() {
    const std::string start = base::join(clang_resource_folder(), "lib/linux/libclang_rt.");
    const auto piece = [&](const std::string& name) { return start + name + "-x86_64.a"; };
    if (options_.counts) add({"-u__llvm_profile_runtime", piece("profile")});
    const std::string name(options_.sanitizer);
    if (name == "asan") add({"--whole-archive", piece("asan_static"), "--no-whole-archive"});
    if (line_.shared || name.empty()) return;
    for (const std::string& part :
         line_.has_cxx&& name != "lsan" ? Words{name, name + "_cxx"} : Words{name}) {
      add({"--whole-archive", piece(part), "--no-whole-archive",
           name == "lsan" ? "--export-dynamic" : "--dynamic-list=" + piece(part) + ".syms"});
    }
  }

  void elf() {
    use("ld.lld");
    add({"-m", std::string(platform_.machine), "--gc-sections"});
    // A prebuilt shared library may need a newer glibc than the stubs show, and will find it at run time.
    // On bare metal, a linker script that does not place a build id might get it before the table of vectors.
    if (!platform_.is_bare_metal())
      add({"--eh-frame-hdr", "-znow", "--build-id=sha1", "--allow-shlib-undefined"});
    // With neither a script nor an entry, lld only warns, and drops all the code.
    const auto names_script = [](const std::string& flag) {
      return flag.starts_with("-T") || base::contains(flag, ",-T") || base::contains(flag, "-script") ||
             flag.ends_with(".ld");
    };
    if (platform_.is_bare_metal() && std::ranges::none_of(line_.flags, names_script))
      add({"--fatal-warnings"});
    add(elf_options(line_, command_));
    if (line_.lto) add({fmt::format("--lto-O{}", line_.optimisation)});
    if (line_.shared) {
      add({"-shared"});
    } else {
      add(kind_of_program());
      add_start_files("first");
    }
    add_instrumentation();
    if (line_.is_cxx_runtime || (line_.shares_cxx_runtime && !line_.shared && !line_.loads_cxx_runtime))
      add({"--whole-archive", "@" + runtime_ + "/exported.rsp", "--no-whole-archive"});
    if (line_.is_cxx_runtime) {
      // It was compiled to reach its own symbols directly. A program may still replace `new` and `delete`.
      command_.inputs.push_back(
          {base::join(line_.scratch, "replaceable"), engine::Literal{"{ _Znw*; _Zna*; _Zdl*; _Zda*; };\n"}});
      add({"--dynamic-list=" + command_.inputs.back().path});
    }
    add_inputs();
    if (line_.sees_host) {
      for (const char* folder : system_library_folders) add({fmt::format("-L{}", folder)});
    }
    // A sanitizer looks the functions that it intercepts up at run time, in whichever library has them.
    if (line_.instrumentation == Instrumentation::None) add({"--as-needed"});
  }

  // Through LLD's MinGW driver, which takes the flags that people know from gcc.
  void pe() {
    use("ld.lld");
    add({"-m", std::string(platform_.machine), "--gc-sections", "--no-demangle", "--no-insert-timestamp",
         "-Xlink=-map:" + output_path(line_.map())});
    command_.second_map = line_.sections_map();
    add({"-Xlink=-lldmap:" + output_path(command_.second_map)});
    if (linker_strips(platform_, line_.stripping)) add({"-s"});
    if (makes_pdb(platform_, line_.stripping))
      add(pdb_options(output_path(symbols_name(platform_, line_.stripping, line_.output))));
    if (!line_.import_library.empty()) add({"--out-implib", output_path(line_.import_library)});
    if (line_.hosts_plugins) add({"--export-all-symbols"});
    if (line_.allows_undefined && line_.shared) add({"-Xlink=-force:unresolved"});
    for (const Export& entry : line_.exports)
      add({"-Xlink=-export:" + entry.name + (entry.name == entry.symbol ? "" : "=" + entry.symbol)});
    add(line_.shared ? Words{"--shared", "-e", "DllMainCRTStartup"} : Words{"--stack", "16777216"});
    add_start_files(line_.shared ? "shared" : "first");
    add_inputs();
  }

  void mach_o() {
    use("ld64.lld");
    add({"-arch", std::string(platform_.machine), "-platform_version", "macos", "13.0.0", "15.5",
         "-dead_strip", "-oso_prefix", ".", "-map", output_path(line_.map())});
    if (linker_strips(platform_, line_.stripping)) add({"-S", "-x"});
    if (line_.finds_neighbours) add({"-rpath", "@loader_path", "-rpath", "@loader_path/../lib"});
    if (line_.hosts_plugins) add({"-export_dynamic"});
    if (line_.shared) add({"-dylib", "-install_name", "@rpath/" + line_.own_name});
    if (Words parts = base::split(line_.version, "."); !parts.empty()) {
      parts.resize(std::min<size_t>(parts.size(), 3));
      add({"-current_version", base::join_words(parts, "."), "-compatibility_version", parts.front()});
    }
    if (line_.allows_undefined && line_.shared) add({"-undefined", "dynamic_lookup"});
    for (const Export& entry : line_.exports) {
      if (entry.name != entry.symbol) add({"-alias", "_" + entry.symbol, "_" + entry.name});
      add({"-exported_symbol", "_" + entry.name});
    }
    add_inputs();
    if (options_.has_libc) add({fmt::format("{}/lib/zig/libc/darwin/libSystem.tbd", toolchain_folder)});
  }

  void wasm() {
    use("wasm-ld");
    add({"--stack-first", "-z", "stack-size=16777216", "--no-demangle", "-Map=" + output_path(line_.map())});
    add_start_files("first");
    if (linker_strips(platform_, line_.stripping)) add({"-s"});
    if (line_.stripping == Stripping::Split) add({"--build-id=sha1"});
    add_inputs();
  }

  const Platform& platform_;
  const LinkLine& line_;
  const LinkOptions& options_;
  const std::string& runtime_;
  LinkCommand command_;
};

}  // namespace

LinkCommand lld_command(const Platform& platform, const LinkLine& line, const LinkOptions& options,
                        const std::string& runtime) {
  return Line(platform, line, options, runtime).write();
}

}  // namespace actions
