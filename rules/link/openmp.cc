#include "rules/link/openmp.h"

#include "actions/toolchain/link_options.h"
#include "actions/toolchain/openmp.h"
#include "rules/link/link.h"

namespace rules {

engine::Produced openmp_file(const Context& context) {
  engine::Produced file =
      std::get<engine::ProducedTree>(context.toolchain.openmp_runtime().value().source).from;
  file.inner = actions::openmp_library;
  return file;
}

void add_openmp(LinkInfo& part, const Context& context) {
  const std::string root = "=openmp";
  const std::string name(actions::openmp_library);
  const std::string path = context.toolchain.openmp_runtime().value().path;
  part.files = part.files.with_open_root({root, path, path, context.engine().folders().on_disk(path),
                                          engine::AssembledTree{{{name, openmp_file(context)}}}, true},
                                         context.engine());
  const RootedPath file{part.files.roots().at(root).get(), name};
  part.prebuilt.dylibs.push_back({file, file, name, part.target.name.span});
}

void add_openmp_if_asked(LinkInfo& part, const Context& context) {
  const bool has_code = part.target.kind != Target::Kind::Library || !part.objects.empty();
  actions::Words flags = has_code ? profile_link_flags(context) : actions::Words();
  base::append(
      flags,
      resolve_flags(part.files, part.target.keys.link_flags, actions::FlagsOf::Link, context.engine()).words);
  base::append(flags, part.sources.system.link_flags);
  if (actions::asks_for_openmp(flags) && context.toolchain.openmp_runtime()) add_openmp(part, context);
}

void check_openmp(const actions::Words& flags, const Target& target, const Context& context) {
  if (context.platform.is_host() || !actions::asks_for_openmp(flags)) return;
  base::Diagnostic refusal = actions::no_openmp(context.platform);
  refusal.span = target.name.span;
  for (const auto& [list, reader] : project::flag_lists(target.keys)) {
    for (const Text& flag : *list) {
      if (reader == actions::FlagsOf::Compile && actions::asks_for_openmp({flag.value}))
        refusal.span = flag.span;
    }
  }
  throw base::Error(refusal);
}

std::string openmp_header_help(const actions::Platform& platform) {
  if (platform.is_host()) return "<omp.h> comes with OpenMP; compile and link with -fopenmp";
  return "the zig toolchain has OpenMP only for this machine's target; include <omp.h> under `#ifdef "
         "_OPENMP`";
}

}  // namespace rules
