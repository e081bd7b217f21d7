#include "rules/link/prebuilt.h"

#include <fmt/core.h>

#include <set>

#include "actions/link/binary.h"
#include "actions/toolchain/architecture.h"

namespace rules {
namespace {

using actions::Format;

std::string own_name_of(const RootedPath& file, const Text& declared, const Context& context) {
  const engine::Input::Content content = PackageFiles::content(file);
  const base::MappedFile bytes(context.engine().path_of(content));
  const std::optional<actions::Binary> binary = actions::read_binary(bytes.bytes());
  std::string name(base::basename(file.inner));
  if (!binary || !binary->is_shared) {
    throw base::Error("BLD0006",
                      fmt::format("'{}' is no shared library for {}", file.label(), context.platform.name()),
                      "name the library itself; a static one goes in `archives`", declared.span);
  }
  if (binary->format == Format::Pe) return name;
  const bool apple = binary->format == Format::MachO;
  std::string_view own = binary->own_name;
  const bool on_run_path = own.starts_with("@rpath/");
  if (on_run_path) own.remove_prefix(7);
  if (!own.empty() && !own.starts_with('.') && !base::contains(own, "/") && apple == on_run_path)
    return std::string(own);
  throw base::Error(
      "BLD0006",
      own.empty()
          ? fmt::format("'{}' has no soname, so it would not be found beside the binary", file.label())
          : fmt::format("'{}' calls itself '{}', so it would not be found beside the binary", file.label(),
                        binary->own_name),
      apple ? fmt::format(
                  "link it with `-install_name @rpath/{0}`, or run `install_name_tool -id @rpath/{0}` on it",
                  name)
            : fmt::format("link it with `-Wl,-soname,{0}`, or run `patchelf --set-soname {0}` on it", name),
      declared.span);
}

}  // namespace

std::optional<base::Diagnostic> wrong_platform(const RootedPath& file, const base::Span& declared,
                                               const Context& context, size_t most_members) {
  const actions::Platform& platform = context.platform;
  const base::MappedFile bytes(context.engine().path_of(PackageFiles::content(file)));
  for (const actions::Binary& binary : actions::read_binaries(bytes.bytes(), most_members)) {
    if (binary.format != platform.format ||
        (binary.arch != platform.arch && actions::architecture_named(platform.arch) != nullptr)) {
      return base::Diagnostic{
          "LNK0004",
          fmt::format("'{}' was built for {}, and this build is for {}", file.label(), binary.platform(),
                      platform.name()),
          fmt::format("name it in the layer of its own target, and one for this target under [native.{}]",
                      platform.triple),
          declared};
    }
    if (binary.is_msvc) {
      return base::Diagnostic{
          "LNK0004",
          fmt::format("'{}' was built for MSVC's ABI, and this build has the GNU one", file.label()),
          "take the library's MinGW build, or build it from source", declared};
    }
  }
  return std::nullopt;
}

Prebuilt find_prebuilt(const SourceInfo& info, const Context& context) {
  const PackageFiles& files = info.files;
  Prebuilt found;
  for (const Text& pattern : info.target.keys.archives) {
    for (const RootedPath& archive : files.glob(pattern)) {
      context.engine().locate(PackageFiles::content(archive));
      // GNU ld would link Windows' objects into a Linux program. A failed link looks at every member.
      if (const std::optional<base::Diagnostic> wrong = wrong_platform(archive, pattern.span, context, 1))
        throw base::Error(*wrong);
      found.archives.push_back(archive);
    }
  }
  for (const Text& folder : info.target.keys.link_search) found.folders.push_back(files.folder(folder));
  for (const Text& text : info.target.keys.beside_binary) {
    const RootedPath file = files.file(text);
    const base::MappedFile bytes(context.engine().locate(PackageFiles::content(file)));
    const std::string_view own_name =
        base::basename(actions::read_binary(bytes.bytes()).value_or(actions::Binary()).own_name);
    found.dylibs.push_back(
        {file, file,
         std::string(own_name.empty() || own_name.starts_with('.') ? base::basename(file.inner) : own_name),
         text.span, false});
  }
  for (const project::Dylib& dylib : info.target.keys.dylibs) {
    const base::Span& span = dylib.file.span;
    if (context.platform.is_static()) {
      throw base::Error(
          "BLD0004",
          fmt::format("a build for {} is static, and takes no shared library", context.platform.name()),
          "move `dylibs` to the layer of the target that the library is for", span);
    }
    const RootedPath file = files.file(dylib.file);
    context.engine().locate(PackageFiles::content(file));
    if (const std::optional<base::Diagnostic> wrong = wrong_platform(file, span, context))
      throw base::Error(*wrong);
    found.dylibs.push_back({file, dylib.import_library ? files.file(*dylib.import_library) : file,
                            own_name_of(file, dylib.file, context), span});
  }
  return found;
}

std::vector<SharedLibrary> dylibs_of(const LinkParts& parts) {
  std::vector<SharedLibrary> all;
  for (const LinkPart& part : parts) {
    for (const SharedLibrary& dylib : part->prebuilt.dylibs) {
      const auto other = std::ranges::find(all, dylib.name, &SharedLibrary::name);
      if (other == all.end()) {
        all.push_back(dylib);
      } else if (other->file.path() != dylib.file.path()) {
        throw base::Error("BLD0006",
                          fmt::format("'{}' and '{}' would both lie beside the binary as '{}'",
                                      other->file.label(), dylib.file.label(), dylib.name),
                          "keep one, in a package that the others depend on", dylib.declared);
      } else {
        other->is_linked |= dylib.is_linked;
      }
    }
  }
  return all;
}

}  // namespace rules
