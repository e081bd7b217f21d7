#include "actions/toolchain/link_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "actions/toolchain/lld.h"
#include "actions/toolchain/openmp.h"
#include "actions/toolchain/toolchain.h"
#include "base/text.h"

namespace actions {
namespace {

enum class Effect : uint8_t {
  None,
  Linker,  // it has the same spelling there
  LinkerList,
  LinkerWord,
  Library,
  Refused,
  RefusedWithoutClang,
  Static,
  StaticPie,
  Pie,
  NoPie,
  Shared,
  NoStandardFiles,
  NoStartFiles,
  NoDefaultLibraries,
  NoLibc,
  NoCxxLibrary,
  ExportAll,
  Symbolic,
  Strip,
  CompressDebugData,
  Optimise,
  Sanitize,
  NoSanitize,
  Count,
  Gprof,
  Subsystem,
  Unicode,
};

struct Option {
  // A name that ends in `*` stands for all that start so, and one that ends in `_` takes the next word.
  std::string_view names;
  Effect effect = Effect::None;
  std::string_view why;  // of a refusal
  std::string_view help;
};

constexpr std::string_view use_host = "build with `--toolchain host`";

// The first row that fits counts.
constexpr Option known_options[] = {
    {"-Wl,*", Effect::LinkerList},
    {"-Xlinker_ --for-linker_", Effect::LinkerWord},
    {"-T_ -u_ -e_ -z_ -L_ -mllvm_ -map_ -framework_ -force_load_ -filelist_ -flat_namespace -Bstatic "
     "-Bdynamic "
     "-Bsymbolic* -Bno-symbolic -Bshareable -m_ -fini_ -multiply_defined_ -macos_version_min_ "
     "-macosx_version_min_ -fatal_warnings",
     Effect::Linker},
    {"--coverage -coverage -fprofile-arcs -fprofile-generate* -fprofile-instr-generate* "
     "-fcs-profile-generate* -lgcov",
     Effect::Count},
    {"-l_ -l*", Effect::Library},
    {"-static --static", Effect::Static},
    {"-static-pie", Effect::StaticPie},
    {"-pie", Effect::Pie},
    {"-no-pie -nopie", Effect::NoPie},
    {"-shared --shared -dynamiclib -bundle -mdll", Effect::Shared},
    {"-nostdlib", Effect::NoStandardFiles},
    {"-nostartfiles", Effect::NoStartFiles},
    {"-nodefaultlibs", Effect::NoDefaultLibraries},
    {"-nolibc", Effect::NoLibc},
    {"-nostdlib++", Effect::NoCxxLibrary},
    {"-rdynamic", Effect::ExportAll},
    {"-symbolic", Effect::Symbolic},
    {"-s", Effect::Strip},
    {"-gz -gz=*", Effect::CompressDebugData},
    {"-O*", Effect::Optimise},
    {"-fsanitize=*", Effect::Sanitize},
    {"-fno-sanitize=* -fsanitize-trap -fsanitize-trap=*", Effect::NoSanitize},
    {"-pg -p", Effect::Gprof},
    {"-mwindows -mconsole", Effect::Subsystem},
    {"-municode", Effect::Unicode},

    {"-m32 -mx32 -m16", Effect::Refused, "has no runtime for that processor mode", use_host},
    {"-specs_ -specs=* --specs_ --specs=*", Effect::Refused, "is not gcc, and reads no specs file", use_host},
    {"-fopenacc -fgnu-tm", Effect::Refused, "lacks that library of gcc's", use_host},
    {"-stdlib=libstdc++", Effect::RefusedWithoutClang, "has only libc++",
     "remove the flag, or build with `--toolchain host`"},
    {"--sysroot_ --sysroot=* -isysroot_ -isysroot* --gcc-toolchain=* --gcc-install-dir=* -B_ -B* --ld-path=*",
     Effect::RefusedWithoutClang, "brings its own linker and C library",
     "name libraries in `libs`, `archives` or `dylibs`, or build with `--toolchain host`"},
    {"-target_ --target=* -arch_ -mmacosx-version-min=* -mmacos-version-min=*", Effect::RefusedWithoutClang,
     "takes its target from Tenon", "remove the flag, and choose with `tenon build --target`"},
    {"-r", Effect::RefusedWithoutClang, "links only programs and shared libraries",
     "make an archive with `tenon build --lib`"},
    {"-fxray-instrument -fmemory-profile* -fsanitize-minimal-runtime -shared-libsan -shared-libasan",
     Effect::RefusedWithoutClang, "does not link that runtime", "build with `--toolchain host` and CC=clang"},

    // The toolchain has one runtime, which is static but for glibc.
    {"-static-lib* -shared-libgcc -stdlib=libc++ -rtlib=* --rtlib=* -unwindlib=* --unwindlib=* -pthread "
     "-pthreads"},
    // These are for the compiler. Bitcode holds those that matter to link-time optimisation.
    {"-D_ -U_ -I_ -x_ -isystem_ -iquote_ -idirafter_ -include_ -imacros_ --param_ -Xclang_ -Xassembler_ "
     "-Xpreprocessor_ -D* -U* -I* -x* -isystem* -iquote* -idirafter* --param=* -f* -m* -g* -W* -w -std=* "
     "--std=* -ansi -pedantic* -pipe -nostdinc* -Qunused-arguments -no-canonical-prefixes -save-temps* -v"},
};

// mingw-w64 has a second start file for wide arguments, which zig's runtime lacks. The runtime's own `wmain`
// calls `wWinMain`.
constexpr std::string_view unicode_start = R"(
#include <stddef.h>
extern int _dowildcard;
int __wgetmainargs(int*, wchar_t***, wchar_t***, int, int*);
int wmain(int, wchar_t**, wchar_t**);
int main(void) {
  int count = 0, new_mode = 0;
  wchar_t **arguments, **environment;
  if (__wgetmainargs(&count, &arguments, &environment, _dowildcard, &new_mode) < 0) return 255;
  return wmain(count, arguments, environment);
}
)";

// What glibc's gcrt1.o does.
constexpr std::string_view gprof_start = R"(
extern char __executable_start[], etext[];
void __monstartup(unsigned long, unsigned long);
void _mcleanup(void);
int atexit(void (*)(void));
__attribute__((constructor(101))) static void start(void) {
  __monstartup((unsigned long)__executable_start, (unsigned long)etext);
  atexit(_mcleanup);
}
)";

// The others are parts of `undefined`.
constexpr std::string_view unlinked_sanitizers[] = {"cfi",    "dataflow",  "fuzzer",   "hwaddress",
                                                    "memory", "numerical", "realtime", "safe-stack",
                                                    "scudo",  "type"};

struct Match {
  const Option* option = nullptr;
  bool takes_next = false;
};

Match match(std::string_view word) {
  if (!word.starts_with('-')) return {};
  for (const Option& option : known_options) {
    for (std::string_view names = option.names; !names.empty();) {
      const std::string_view name = names.substr(0, names.find(' '));
      names.remove_prefix(std::min(name.size() + 1, names.size()));
      const std::string_view stem = name.substr(0, name.size() - 1);
      if (name.ends_with('*') ? word.starts_with(stem) : word == (name.ends_with('_') ? stem : name))
        return {&option, name.ends_with('_')};
    }
  }
  return {};
}

class Reader {
 public:
  Reader(const Platform& platform, const LinkLine& line) : platform_(platform), line_(line) {
    options_.counts = line.instrumentation == Instrumentation::Coverage;
    if (line.instrumentation == Instrumentation::Address) sanitizers_.emplace("address");
    if (line.instrumentation == Instrumentation::Thread) sanitizers_.emplace("thread");
    uses_openmp_ = asks_for_openmp(line.flags) || asks_for_openmp(line.library_flags);
  }

  LinkOptions read() && {
    options_.flags = translate(line_.flags);
    options_.library_flags = translate(line_.library_flags);
    options_.has_libc |= names_libc_;
    options_.has_builtins |= names_builtins_ || options_.has_libc;
    if (uses_openmp_ && !platform_.is_host()) options_.refused.push_back({"-fopenmp", no_openmp(platform_)});
    check_static();
    choose_sanitizer();
    return std::move(options_);
  }

 private:
  Words translate(const Words& flags) {
    for (size_t i = 0; i < flags.size(); ++i) {
      const std::string& word = flags[i];
      const auto [option, takes_next] = match(word);
      if (takes_next && i + 1 == flags.size()) {
        refuse(word, "needs its value", "add the value as the next string of the list");
      } else if (option == nullptr) {
        words_.push_back(word);
      } else {
        apply(*option, word, takes_next ? &flags[++i] : nullptr);
      }
    }
    return std::exchange(words_, {});
  }

  void refuse(const std::string& word, std::string_view why, std::string_view help,
              bool works_in_clang = false) {
    options_.refused.push_back(
        {word,
         {"BLD0004", fmt::format("cannot link with `{}`: the zig toolchain {}", word, why),
          std::string(help)},
         works_in_clang});
  }

  // False if it is refused.
  bool require(bool holds, const std::string& word, std::string_view targets, std::string_view layer) {
    if (!holds) {
      refuse(
          word, fmt::format("has it only for {}, and the build is for {}", targets, platform_.name()),
          fmt::format("give the flag only to those builds; in a manifest, move it to the layer `{}`", layer));
    }
    return holds;
  }

  bool require_host(const std::string& word) {
    return require(platform_.is_host(), word, "this machine's target", host_platform().triple);
  }

  void add_library(const std::string& name) {
    names_libc_ |= name == "c" || name == "stdc++" || name == "c++";
    names_builtins_ |= name == "gcc";
    const bool is_openmp = uses_openmp_ && (name == "gomp" || name == "omp");
    const bool is_in_runtime =
        is_toolchain_library(name) ||
        (platform_.format == Format::Pe && std::ranges::count(windows_runtime_libraries, name) > 0);
    if (!is_openmp && !is_in_runtime) words_.push_back("-l" + name);
  }

  // Only link-time optimisation has a level.
  void optimise(std::string_view level) {
    if (!line_.optimises() || platform_.format == Format::Pe) return;
    words_.push_back(fmt::format("--lto-O{}", level == "0"                                    ? 0
                                              : level.empty() || level == "1" || level == "g" ? 1
                                              : level == "3" || level == "fast"               ? 3
                                                                                              : 2));
  }

  void sanitize(const std::string& word, bool is_on) {
    const size_t equals = word.find('=');
    const bool traps = word.starts_with("-fsanitize-trap");
    if (is_on) sanitize_word_ = word;
    for (const std::string& name :
         equals == std::string::npos ? Words{"undefined"} : base::split(word.substr(equals + 1), ",")) {
      if (is_on) {
        sanitizers_.insert(name);
      } else if (traps) {
        trapping_.insert(name == "all" ? "undefined" : name);
      } else if (name == "all") {
        sanitizers_.clear();
      } else {
        sanitizers_.erase(name);
      }
    }
  }

  void apply(const Option& option, const std::string& word, const std::string* next) {
    const Format format = platform_.format;
    switch (option.effect) {
      case Effect::None:
        break;
      case Effect::Linker:
        words_.push_back(word);
        [[fallthrough]];
      case Effect::LinkerWord:
        if (next != nullptr) words_.push_back(*next);
        break;
      case Effect::LinkerList:
        base::append(words_, base::split(word.substr(4), ","));
        break;
      case Effect::Library:
        add_library(next != nullptr ? *next : word.substr(2));
        break;
      case Effect::Refused:
      case Effect::RefusedWithoutClang:
        refuse(word, option.why, option.help, option.effect == Effect::RefusedWithoutClang);
        break;
      case Effect::Static:
      case Effect::StaticPie:
        static_word_ = word;
        options_.is_position_independent = option.effect == Effect::StaticPie;
        // MinGW's flag chooses among the libraries that are named.
        if (format == Format::Pe) words_.emplace_back("-Bstatic");
        break;
      case Effect::Pie:
      case Effect::NoPie:
        if (static_word_.empty()) options_.is_position_independent = option.effect == Effect::Pie;
        break;
      case Effect::Shared:
        if (!line_.shared) {
          refuse(word, "is linking a program here",
                 "move the sources to a library with shared = true, or to a [plugin.NAME]", true);
        }
        break;
      case Effect::NoStandardFiles:
        options_.has_start_files = options_.has_libc = options_.has_builtins = false;
        break;
      case Effect::NoStartFiles:
        options_.has_start_files = false;
        break;
      case Effect::NoDefaultLibraries:
        options_.has_libc = options_.has_builtins = false;
        break;
      case Effect::NoLibc:
        options_.has_libc = false;
        break;
      case Effect::NoCxxLibrary:
        options_.has_cxx_library = false;
        break;
      case Effect::ExportAll:
        words_.emplace_back(format == Format::MachO ? "-export_dynamic"
                            : format == Format::Pe  ? "--export-all-symbols"
                                                    : "--export-dynamic");
        break;
      case Effect::Symbolic:
        if (format == Format::Elf) words_.emplace_back("-Bsymbolic");
        break;
      case Effect::Strip:
        base::append(words_, format == Format::MachO ? Words{"-S", "-x"} : Words{"-s"});
        break;
      case Effect::CompressDebugData:
        if (format == Format::Elf)
          words_.push_back("--compress-debug-sections=" + (word == "-gz" ? "zlib" : word.substr(4)));
        break;
      case Effect::Optimise:
        optimise(word.substr(2));
        break;
      case Effect::Sanitize:
      case Effect::NoSanitize:
        sanitize(word, option.effect == Effect::Sanitize);
        break;
      case Effect::Count:
        options_.counts |= require_host(word);
        break;
      case Effect::Gprof:
        if (require(!platform_.loader.empty(), word, "glibc", host_platform().triple) && !line_.shared)
          options_.start_source = gprof_start;
        break;
      case Effect::Subsystem:
        if (!require(format == Format::Pe, word, "Windows", "windows")) break;
        words_.insert(words_.end(), {"--subsystem", word.substr(2)});
        if (word == "-mwindows")
          words_.insert(words_.end(), std::begin(gui_libraries), std::end(gui_libraries));
        break;
      case Effect::Unicode:
        if (require(format == Format::Pe, word, "Windows", "windows") && !line_.shared)
          options_.start_source = unicode_start;
        break;
    }
  }

  // A program that takes no C library can be static on any Linux.
  void check_static() {
    if (static_word_.empty() || line_.shared || platform_.format == Format::Pe ||
        platform_.format == Format::Wasm)
      return;
    if (platform_.format == Format::MachO) {
      refuse(static_word_, "cannot make a static program for macOS",
             "give the flag only to other builds; in a manifest, move it to the layer `linux`");
    } else if (!options_.has_libc && !options_.has_start_files) {
      options_.is_static = true;
    } else if (options_.is_position_independent) {
      refuse(static_word_, "has no C library for a static program that is position-independent",
             fmt::format("use -static with `--target {}-linux-musl`, or {}", platform_.arch, use_host));
    } else if (!platform_.is_static()) {
      refuse(static_word_, "has glibc only as a shared library",
             fmt::format("build with `--target {}-linux-musl`, whose programs are static, or with "
                         "`--toolchain host`",
                         platform_.arch));
    }
  }

  // The runtimes of `address` and `thread` hold that of `undefined`, and the first also that of `leak`.
  void choose_sanitizer() {
    const bool has_address = sanitizers_.contains("address");
    const bool has_thread = sanitizers_.contains("thread");
    const bool has_leak = sanitizers_.contains("leak");
    bool has_undefined = false;
    for (const std::string& name : sanitizers_) {
      if (trapping_.contains(name) || name == "fuzzer-no-link") continue;
      if (std::ranges::count(unlinked_sanitizers, name.starts_with("cfi-") ? "cfi" : name) > 0) {
        return refuse(sanitize_word_, fmt::format("does not link the runtime of `{}`", name),
                      "build with `--toolchain host` and CC=clang", platform_.is_host());
      }
      has_undefined |= name != "leak" && !trapping_.contains("undefined");
    }
    if (has_thread && (has_address || has_leak)) {
      return refuse(sanitize_word_, "cannot check threads and memory in one program",
                    "choose one sanitizer; the profiles `asan` and `tsan` each have one");
    }
    const std::string_view runtime = has_thread                                   ? "tsan"
                                     : has_address || (has_leak && has_undefined) ? "asan"
                                     : has_leak                                   ? "lsan"
                                     : has_undefined                              ? "ubsan_standalone"
                                                                                  : "";
    if (!runtime.empty() && require_host(sanitize_word_)) options_.sanitizer = runtime;
  }

  const Platform& platform_;
  const LinkLine& line_;
  LinkOptions options_;
  Words words_;  // of the list at hand
  std::string static_word_;
  std::string sanitize_word_;
  std::set<std::string> sanitizers_;
  std::set<std::string> trapping_;  // these need no runtime
  bool uses_openmp_ = false;
  bool names_libc_ = false;
  bool names_builtins_ = false;
};

}  // namespace

LinkOptions read_link_options(const Platform& platform, const LinkLine& line) {
  return Reader(platform, line).read();
}

base::Diagnostic no_openmp(const Platform& platform) {
  return {"BLD0004",
          fmt::format("the zig toolchain has OpenMP only for this machine's target, and the build is for {}",
                      platform.name()),
          fmt::format("give -fopenmp only to builds for {0}; in a manifest, move it to the layer `{0}`. "
                      "-fopenmp-simd needs no library, and works for every target",
                      host_platform().triple)};
}

}  // namespace actions
