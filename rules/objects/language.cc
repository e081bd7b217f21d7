#include "rules/objects/language.h"

#include <fmt/core.h>

#include "actions/link/binary.h"
#include "rules/compile.h"
#include "rules/link/prebuilt.h"
#include "rules/sources.h"

namespace rules {
namespace {

void check_object(const RootedPath& file, const SourceInfo& info, const Context& context) {
  const base::MappedFile mapped(context.engine().locate(PackageFiles::content(file)));
  if (actions::is_bitcode(mapped.bytes())) return;
  const base::Span declared = span_of_source(file, info);
  if (const std::optional<actions::Binary> binary = actions::read_binary(mapped.bytes());
      !binary || binary->is_shared) {
    throw base::Error("LNK0004", fmt::format("'{}' is no object file", file.label()),
                      "take it out of `sources`; libraries go in `archives` and `dylibs`", declared);
  }
  if (const std::optional<base::Diagnostic> wrong = wrong_platform(file, declared, context))
    throw base::Error(*wrong);
}

class ObjectLanguage : public Language {
 public:
  std::vector<std::string_view> endings() const override { return {".o", ".obj"}; }

  Compiled compile(const SourceInfo& info, std::span<const RootedPath> sources,
                   const Context& context) const override {
    Compiled compiled;
    for (const RootedPath& source : sources) {
      check_object(source, info, context);
      // Without this folder, a.c.o would have the path of the object of a.c.
      const std::string path =
          fmt::format("{}/@@objects/{}", context.objects_folder(), unit_path(info.target, source));
      compiled.objects.push_back({{path, PackageFiles::content(source)}, source});
    }
    return compiled;
  }
};

}  // namespace

const Language& object_language() {
  static const ObjectLanguage language;
  return language;
}

}  // namespace rules
