#include "project/outputs/output_names.h"

#include <fmt/core.h>

#include <algorithm>

namespace project {
namespace {

class Claims {
 public:
  void add(const Target& target, const std::string& path) {
    add(fmt::format("[{}] of '{}'", target.table(), target.package().name()), target.name.span, path);
  }

  void add(const std::string& maker, const base::Span& span, const std::string& path) {
    auto other = claims_.lower_bound(path + "/");
    if (other != claims_.end() && !base::below(path, other->first)) other = claims_.end();
    for (std::string_view above = path; other == claims_.end() && !above.empty(); above = base::parent(above))
      other = claims_.find(above);
    if (other == claims_.end()) {
      claims_.emplace(path, std::pair(maker, span));
      return;
    }
    const auto& [other_maker, place] = other->second;
    throw base::Error({.code = "PKG0022",
                       .message = fmt::format("{} and {} would both make '{}'", other_maker, maker,
                                              std::min(path, other->first)),
                       .help = "give one of them another name",
                       .span = span,
                       .notes = {fmt::format("the other is declared at {}:{}", place.file, place.line)}});
  }

 private:
  std::map<std::string, std::pair<std::string, base::Span>, std::less<>> claims_;
};

void claim_library(const Target& library, Claims& claims) {
  if (library.is_absent_native() && library.siblings->libraries.size() > 1) return;
  claims.add(library, fmt::format("obj/{}/{}", library.package().name(), archive_name(library)));
  if (library.is_absent_native() || library.is_foreign()) return;
  if (library.is_shared() || library.form == Library::Shared)
    claims.add(library, shared_names(library).link_name);
  if (library.form == Library::Static && may_be_installed(library))
    claims.add(library, archive_name(library));
}

void claim_program(const Target& program, Claims& claims) {
  const std::string folder = folder_of(program);
  if (folder.empty() && std::ranges::count(output_subfolders, program.name.value) > 0) {
    throw base::Error("PKG0002",
                      fmt::format("'{}' is the name of a folder beside the binaries", program.name.value),
                      "give the program another name", program.name.span);
  }
  claims.add(program, base::join(folder, file_of(program)));
}

void claim_published(const Run& run, const Package& package, Claims& claims) {
  for (const std::vector<std::string>* names : {&run.outputs, &run.output_folders}) {
    for (std::string_view name : *names) {
      claims.add(fmt::format("a run of '{}'", package.name()), run.span, std::string(name));
      const std::string_view first = base::pop_name(name);
      if (!first.starts_with('.') && std::ranges::count(output_subfolders, first) == 0) continue;
      throw base::Error(
          "PKG0022", fmt::format("'{}' cannot be published, since Tenon keeps that name for itself", first),
          "give the output another name", run.span);
    }
  }
}

}  // namespace

std::string folder_of(const Target& program) {
  const Package& package = program.package();
  if (!package.is_member || program.owner->is_for_build) return fmt::format("obj/{}/bin", package.name());
  const std::string_view folder = traits_of(program.program->kind).folder;
  return folder.empty() || package.is_top() ? std::string(folder) : base::join(folder, package.name());
}

std::string file_of(const Target& program) {
  const actions::Platform& platform = program.owner->platform;
  return program.name.value +
         std::string(program.is(ProgramKind::Plugin) ? platform.shared_ending() : platform.program_ending());
}

SharedNames shared_names(const Target& library) {
  const std::string& name = library.name.value;
  const actions::Format format = library.owner->platform.format;
  if (format == actions::Format::Pe)
    return {name + ".dll", name + ".dll", name + ".dll", "lib" + name + ".dll.a"};
  const auto versioned = [&](const std::string& version) {
    const std::string suffix = version.empty() ? "" : "." + version;
    return format == actions::Format::MachO ? fmt::format("lib{}{}.dylib", name, suffix)
                                            : fmt::format("lib{}.so{}", name, suffix);
  };
  const std::string version = library.keys.so_version.value_or(Text()).value;
  return {versioned(version), versioned(version.substr(0, version.find('.'))), versioned("")};
}

std::string archive_name(const Target& library) { return "lib" + library.name.value + ".a"; }

void refuse_clashing_outputs(const TargetGraph& graph) {
  Claims claims;
  for (const Target* library : graph.libraries()) claim_library(*library, claims);
  for (const Target* program : graph.programs()) claim_program(*program, claims);
  for (const Package* member : graph.packages().members) {
    for (const Run& run : graph.targets_of(*member).native().owner->script.runs) {
      if (run.publishes) claim_published(run, *member, claims);
    }
  }
}

}  // namespace project
