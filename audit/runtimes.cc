#include "audit/runtimes.h"

#include <fmt/core.h>

#include "actions/toolchain/llvm.h"
#include "actions/toolchain/toolchain.h"
#include "audit/prebuilt.h"

namespace audit {
namespace {

enum Part : uint8_t {
  Musl,
  Glibc,
  Wasi,
  MinGw,
  Libcxx,
  Libcxxabi,
  Libunwind,
  LlvmRuntime,
  ZigRuntime,
  ZigLibc
};

Origin part(std::string name, std::string_view version, std::string license, std::string supplier,
            std::string_view project, std::string cpe, std::vector<std::string> texts) {
  Origin origin{Origin::Kind::Toolchain, std::move(name), "", std::string(version), std::move(license)};
  origin.purl = fmt::format("pkg:{}", project);
  origin.cpe = std::move(cpe);
  origin.supplier = std::move(supplier);
  origin.is_runtime = true;
  origin.folder = base::join(actions::toolchain_folder, "lib/zig");
  origin.license_files = std::move(texts);
  return origin;
}

Origin llvm_part(const std::string& name, std::string_view version, const std::string& folder) {
  return part(name, version, "Apache-2.0 WITH LLVM-exception", "LLVM Project",
              "generic/" + base::replace_all(name, "++", "%2B%2B"), "cpe:2.3:a:llvm:llvm",
              {folder + "/LICENSE.TXT"});
}

// zig's package has no licence file of its own, so these take the same licence's text from wasi-libc.
Origin zig_part(const std::string& name) {
  return part(name, actions::zig_version, "MIT", "Zig contributors", "github/ziglang/zig", "",
              {"libc/wasi/LICENSE-MIT"});
}

}  // namespace

// The versions are those in zig 0.15.2, and a test compares them with its headers.
std::span<const Origin> runtime_origins() {
  static const Origin all[] = {
      part("musl", "1.2.5", "MIT", "musl contributors", "generic/musl", "cpe:2.3:a:musl-libc:musl",
           {"libc/musl/COPYRIGHT"}),
      part("glibc", "2.42", "LGPL-2.1-or-later", "GNU Project", "generic/glibc", "cpe:2.3:a:gnu:glibc",
           {"libc/glibc/LICENSES"}),
      part("wasi-libc", fmt::format("zig-{}", actions::zig_version),
           "Apache-2.0 WITH LLVM-exception OR Apache-2.0 OR MIT", "WebAssembly contributors",
           "generic/wasi-libc", "",
           {"libc/wasi/LICENSE*", "libc/wasi/libc-bottom-half/cloudlibc/LICENSE",
            "libc/wasi/libc-top-half/musl/COPYRIGHT"}),
      part("mingw-w64", "13.0.0", "ZPL-2.1", "MinGW-w64 project", "generic/mingw-w64",
           "cpe:2.3:a:mingw-w64:mingw-w64", {"libc/mingw/COPYING"}),
      llvm_part("libc++", "20.1.0", "libcxx"),
      llvm_part("libc++abi", "20.1.0", "libcxxabi"),
      llvm_part("libunwind", "20.1.0", "libunwind"),
      llvm_part("compiler-rt", "20.1.8", "libcxx"),
      zig_part("compiler-rt"),
      zig_part("zig-libc")};
  return all;
}

std::optional<size_t> runtime_of(std::string_view path, std::string_view target) {
  // Its templates become a part of the user's own objects.
  if (base::below(base::join(actions::toolchain_folder, "lib/zig/libcxx/include"), path)) return Libcxx;
  if (!is_compiled(path)) return std::nullopt;
  if (base::below(actions::clang_resource_folder(), path)) return LlvmRuntime;
  if (!base::below(actions::runtimes_folder, path)) return std::nullopt;
  const std::string_view name = base::basename(path);
  const auto has = [&](std::string_view word) { return base::contains(name, word); };
  if (has("c++abi")) return Libcxxabi;
  if (has("c++")) return Libcxx;
  if (has("unwind")) return Libunwind;
  // For Windows, zig's own parts have the names that LLD knows.
  if (has("compiler_rt") || has("clang_rt")) return ZigRuntime;
  if (has("zigc") || has("mingwex")) return ZigLibc;
  if (base::contains(target, "windows") || base::contains(target, "mingw")) return MinGw;
  if (base::contains(target, "wasi")) return Wasi;
  return base::contains(path, "-linux-gnu") ? Glibc : Musl;
}

}  // namespace audit
