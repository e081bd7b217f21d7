#include "actions/toolchain/bare_metal.h"

#include <algorithm>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

namespace actions {
namespace {

// These allocate, set errno, or need a locale or the kernel's signals.
constexpr std::string_view left_out[] = {"strdup.c",     "strndup.c",   "wcsdup.c",
                                         "strerror_r.c", "strsignal.c", "__ctype_get_mb_cur_max.c"};
constexpr std::string_view of_other_folders[] = {
    "stdlib/atof.c",     "stdlib/atoi.c",    "stdlib/atol.c",   "stdlib/atoll.c",       "stdlib/bsearch.c",
    "stdlib/div.c",      "stdlib/imaxdiv.c", "stdlib/ldiv.c",   "stdlib/lldiv.c",       "stdlib/qsort.c",
    "stdlib/qsort_nr.c", "stdlib/strtod.c",  "stdlib/strtol.c", "internal/floatscan.c", "internal/intscan.c",
    "internal/shgetc.c", "stdio/__toread.c", "stdio/__uflow.c", "prng/rand.c"};

Words processor_flags(const Platform& platform) {
  if (platform.arch == "arm") {
    Words flags{"--target=" + platform.usual_triple};
    // clang would assume the largest unit that the architecture allows, which most chips lack.
    if (platform.usual_triple.ends_with("hf"))
      flags.emplace_back(platform.usual_triple.starts_with("thumbv8") ? "-mfpu=fpv5-sp-d16"
                                                                      : "-mfpu=fpv4-sp-d16");
    return flags;
  }
  const bool is_wide = platform.arch == "riscv64";
  const std::string extensions =
      platform.triple.substr(0, platform.triple.find('-')).substr(platform.arch.size());
  return {"--target=" + platform.arch + "-unknown-elf",
          "-march=rv" + std::string(is_wide ? "64" : "32") + (extensions.empty() ? "imac" : extensions) +
              "_zicsr_zifencei",
          is_wide ? "-mabi=lp64" : "-mabi=ilp32", "-mcmodel=medany"};
}

}  // namespace

std::string zig_target_of_headers(const Platform& platform) {
  if (platform.arch != "arm") return platform.arch + "-linux-musl";
  return platform.usual_triple.ends_with("hf") ? "thumb-linux-musleabihf" : "thumb-linux-musleabi";
}

Words bare_metal_flags(const Platform& platform, const Words& probed, bool cxx) {
  Words flags = processor_flags(platform);
  for (const std::string& word : probed) {
    if (word.ends_with("-linux-any")) {
      flags.pop_back();  // the -isystem before the kernel's headers
    } else if (word.starts_with("-D_LIBCPP_HAS_THREADS") ||
               word.starts_with("-D_LIBCPP_HAS_MONOTONIC_CLOCK")) {
      flags.push_back(word.substr(0, word.find('=')) + "=0");
    } else if (!word.starts_with("--target=")) {
      flags.push_back(word);
    }
  }
  flags.insert(flags.end(), {"-ffunction-sections", "-fdata-sections"});
  if (cxx)
    flags.insert(flags.end(), {"-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", "-D_GNU_SOURCE"});
  return flags;
}

Words gcc_processor_flags(const Platform& platform, const Words& given) {
  if (!platform.is_bare_metal() || !platform.cpu.starts_with("cortex_m")) return {};
  const auto gives = [&](std::string_view start) {
    return std::ranges::any_of(given, [&](const std::string& flag) { return flag.starts_with(start); });
  };
  Words flags{"-mthumb"};
  if (!gives("-mcpu=") && !gives("-march="))
    flags.push_back("-mcpu=" +
                    base::replace_all(platform.cpu.substr(0, platform.cpu.find_first_of("+-")), "_", "-"));
  if (platform.usual_triple.ends_with("hf")) flags.emplace_back("-mfloat-abi=hard");
  return flags;
}

std::string_view bare_metal_defaults() {
  return R"(#define WEAK __attribute__((__weak__))
#define STOPS(name, symbol) WEAK void name(void) __asm__(symbol); void name(void) { __builtin_trap(); }
STOPS(abort_program, "abort")
STOPS(failed_assertion, "__assert_fail")
STOPS(failed_check, "_ZNSt3__122__libcpp_verbose_abortEPKcz")
STOPS(pure_virtual, "__cxa_pure_virtual")
STOPS(delete_object, "_ZdlPv")
STOPS(delete_sized_32, "_ZdlPvj")
STOPS(delete_sized_64, "_ZdlPvm")
static int error_number;
WEAK int* __errno_location(void) { return &error_number; }
WEAK int* ___errno_location(void) { return __errno_location(); }
WEAK void* __dso_handle;
WEAK int __cxa_atexit(void (*function)(void*), void* object, void* library) { return 0; }
WEAK int __aeabi_atexit(void* object, void (*function)(void*), void* library) { return 0; }
WEAK void __stdio_exit_needed(void) {}
)";
}

Words bare_metal_sources(const std::string& musl) {
  Words sources;
  for (const std::string_view part : {"ctype", "math", "string"}) {
    const std::string folder = base::join(musl + "/src", part);
    for (const base::FolderEntry& entry : base::entries_in(folder)) {
      if (entry.name.ends_with(".c") && std::ranges::count(left_out, entry.name) == 0)
        sources.push_back(base::join(folder, entry.name));
    }
  }
  for (const std::string_view source : of_other_folders) sources.push_back(base::join(musl + "/src", source));
  return sources;
}

}  // namespace actions
