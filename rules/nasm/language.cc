#include "rules/nasm/language.h"

#include <fmt/core.h>

#include "actions/kinds.h"
#include "actions/paths.h"
#include "project/flags.h"
#include "rules/compile.h"
#include "rules/sources.h"

namespace rules {
namespace {

std::string find_nasm(const RootedPath& source, const SourceInfo& info, const Context& context) {
  if (context.platform.arch != "x86_64") {
    throw base::Error("BLD0004",
                      fmt::format("'{}' is assembly for x86-64, and the build is for {}", source.label(),
                                  context.platform.name()),
                      fmt::format("move it to `sources` under [{}.x86_64]", info.target.table()),
                      span_of_source(source, info));
  }
  engine::Reads& reads = context.engine().reads();
  const std::string name = reads.variable("NASM").value_or("nasm");
  if (std::optional<std::string> program = actions::find_program(name, reads)) return std::move(*program);
  throw base::Error("ENV0002", fmt::format("'{}' needs '{}', which this machine lacks", source.label(), name),
                    "install NASM (Debian: nasm), or name it in $NASM", span_of_source(source, info));
}

// NASM's debug data would hold the absolute path of the source, so no profile asks for any.
actions::Words flags_for(const SourceInfo& info, const Context& context) {
  const actions::Format format = context.platform.format;
  actions::Words flags{format == actions::Format::Pe      ? "-fwin64"
                       : format == actions::Format::MachO ? "-fmacho64"
                                                          : "-felf64",
                       "--reproducible"};
  const actions::CompileOptions options = compile_options(info, context);
  for (const std::string& folder : options.includes)
    flags.push_back("-I" + actions::as_argument(folder) + "/");
  for (const std::string& define : options.defines) flags.push_back("-D" + define);
  base::append(flags, resolve_flags(info.files, info.target.keys.nasm_flags, actions::FlagsOf::Compile,
                                    context.engine())
                          .words);
  return flags;
}

class NasmLanguage : public Language {
 public:
  std::vector<std::string_view> endings() const override { return {".asm", ".nasm"}; }

  Compiled compile(const SourceInfo& info, std::span<const RootedPath> sources,
                   const Context& context) const override {
    const std::string program = find_nasm(sources.front(), info, context);
    actions::HostFiles host = context.host;
    host.add_program(program);
    engine::ViewSpec mounts = host.system();
    base::append(mounts, sources_seen_by(info, context));
    const auto view = std::make_shared<const engine::ViewSpec>(std::move(mounts));
    const actions::Words flags = flags_for(info, context);

    Compiled compiled;
    for (const RootedPath& source : sources) {
      const std::string path = source.path();
      // As a C compiler does, it looks beside the source first.
      engine::Action action{
          .kind = actions::kind("compile"),
          .arguments = {program, "-I" + actions::as_argument(std::string(base::parent(path))) + "/"},
          .environment = {"SOURCE_DATE_EPOCH=0"},
          .view = view,
          .reads = {path},
          .outputs = {{"unit.o"}}};
      base::append(action.arguments, flags);
      base::append(action.arguments,
                   actions::Words{"-o", actions::output_path("unit.o"), actions::as_argument(path)});
      action.policy.is_compiler = true;
      compiled.objects.push_back(
          add_compile(std::move(action), source, "assembly", info.target, nullptr, context));
    }
    return compiled;
  }
};

}  // namespace

const Language& nasm_language() {
  static const NasmLanguage language;
  return language;
}

}  // namespace rules
