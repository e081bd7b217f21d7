#include "audit/prebuilt.h"

#include <algorithm>
#include <array>

#include "actions/kinds.h"
#include "base/path.h"
#include "base/text.h"

namespace audit {
namespace {

// Of a program that makes code. One that is not known here errs on the side of "prebuilt".
bool is_compiler(const File& file) {
  const std::string_view name = base::basename(file.path);
  const auto has = [&](std::string_view part) { return base::contains(name, part); };
  return file.is_tool && !is_shared_library(name) &&
         (name == "as" || name.ends_with("-as") ||
          std::ranges::any_of(std::array{"cc1", "clang", "zig", "asm", "ldc2", "ppcx64", "rustc", "objcopy"},
                              has));
}

}  // namespace

bool is_compiled(std::string_view path) {
  const std::string_view ending = base::extension(path);
  return ending == ".a" || ending == ".o" || ending == ".lib" || ending == ".obj";
}

bool is_shared_library(std::string_view path) {
  const std::string_view name = base::basename(path);
  return name.ends_with(".so") || base::contains(name, ".so.") || name.ends_with(".dylib") ||
         name.ends_with(".dll");
}

bool is_compiler_support(std::string_view path) {
  const std::string_view name = base::basename(path);
  return (base::contains(name, "crt") && name.ends_with(".o")) || name.starts_with("libgcc") ||
         name.starts_with("libc_nonshared") || name.starts_with("libclang_rt");
}

bool is_prebuilt(const Audit& audit, const File& file, size_t depth) {
  // The steps of a saved audit that was damaged may read each other's files.
  if (depth > audit.steps.size()) return true;
  const Origin& origin = audit.origins[file.origin];
  if (!file.maker) return origin.kind == Origin::Kind::Package || !origin.package.empty();
  if (actions::product_of(audit.steps[*file.maker].kind) != actions::Product::Generated) return false;
  bool was_compiled = false;
  for (const Index index : audit.steps[*file.maker].reads) {
    const File& read = audit.files[index];
    const bool is_code = is_compiled(read.path) || is_shared_library(read.path);
    if (is_code && is_prebuilt(audit, read, depth + 1)) return true;
    was_compiled |= is_compiler(read) || (is_code && read.maker);
  }
  return !was_compiled;
}

}  // namespace audit
