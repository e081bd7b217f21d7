#include "audit/inspect.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "actions/kinds.h"
#include "actions/paths.h"
#include "actions/run/c_env.h"
#include "audit/commit.h"
#include "audit/image.h"
#include "audit/prebuilt.h"
#include "audit/symbols.h"
#include "base/bytes.h"
#include "base/filesystem.h"
#include "base/path.h"

namespace audit {
namespace {

// The link of the one program that a run was given to read, and did not start. Otherwise the subject's own
// entry.
uint32_t link_of(const Subject& subject) {
  const engine::Journal& journal = subject.journal;
  const engine::Journal::Entry& entry = journal.entries[subject.entry];
  if (actions::product_of(entry.kind) != actions::Product::Generated) return subject.entry;
  const engine::Journal::Invocation invocation = journal.invocation(entry.invocation);
  const engine::Journal::Links links = journal.links(subject.entry);
  std::set<uint32_t> programs;
  for (size_t i = 0; i < std::min(links.inputs.size(), invocation.inputs.size()); ++i) {
    const std::string_view path = journal.file_info(invocation.inputs[i]).path;
    const bool is_for_target = base::below(base::join(actions::inputs_folder, "programs"), path) ||
                               base::below(actions::output_folder, path);
    const std::optional<uint32_t> maker = links.inputs[i].maker;
    if (is_for_target && maker &&
        actions::product_of(journal.entries[*maker].kind) == actions::Product::Binary &&
        !is_shared_library(path) &&
        !invocation.arguments.at(0).ends_with(path.substr(actions::out_folder.size())))
      programs.insert(*maker);
  }
  return programs.size() == 1 ? *programs.begin() : subject.entry;
}

class Inspector {
 public:
  Inspector(const Subject& subject, std::string_view bytes, Depth depth)
      : subject_(subject),
        output_(bytes),
        bytes_(bytes),
        depth_(depth),
        link_(link_of(subject)),
        lineage_(subject, link_, audit_),
        objects_(subject.folders, subject.cache_folder, lineage_, audit_) {}

  Audit run() && {
    describe_output();
    const actions::Product product = actions::product_of(audit_.steps[lineage_.link()].kind);
    if (product == actions::Product::Archive) {
      objects_.add_archived();
      if (depth_.symbols) add_symbols({}, objects_, audit_);
    } else if (product == actions::Product::Generated) {
      describe_run();
    } else {
      describe_binary();
    }
    const BuildInfo& context = lineage_.places().context();
    audit_.commit = context.commit;
    audit_.is_dirty =
        !context.commit.empty() && !is_built_from_commit(audit_, context, subject_.folders, objects_);
    lineage_.connect_origins();
    return std::move(audit_);
  }

 private:
  void describe_output() {
    const BuildInfo& context = lineage_.places().context();
    const BuildInfo::Artifact& artifact = context.artifacts.at(subject_.path);
    audit_.tenon = context.tenon;
    audit_.name = artifact.name;
    audit_.kind = artifact.kind;
    audit_.path = subject_.path;
    audit_.target = context.target;
    audit_.profile = context.profile;
    audit_.digest = digest_at(subject_.journal, subject_.entry, subject_.path);
    audit_.size = output_.size();
    audit_.built = subject_.journal.time;
  }

  // No map says which bytes of its inputs a run has kept.
  void describe_run() {
    audit_.gaps = {"a run made this file, and no link"};
    for (const Lineage::Use& use : lineage_.inputs(0)) {
      const File& file = audit_.files[use.file];
      if (!file.maker || actions::product_of(audit_.steps[*file.maker].kind) != actions::Product::Binary)
        continue;
      audit_.notes.push_back(
          fmt::format("A run made it with '{}'. The audit of that file lists its objects.", file.path));
    }
  }

  std::string_view read_output(const engine::Journal::Made& made, std::string_view what) {
    if (const std::optional<std::string_view> bytes = objects_.bytes_with(made.digest, made.published))
      return *bytes;
    throw base::Error("AUD0002", fmt::format("{}, '{}', was changed or removed", what, made.published),
                      "build again to restore it");
  }

  void describe_binary() {
    const std::vector<engine::Journal::Made> outputs = subject_.journal.links(link_).outputs;
    if (outputs.at(0).digest != audit_.digest) bytes_ = read_output(outputs[0], "the binary");
    std::vector<std::string_view> maps;
    LinkedCode linked{.debug_data = bytes_};
    for (const engine::Journal::Made& made : std::span(outputs).subspan(1)) {
      if (made.name.ends_with(".map")) maps.push_back(read_output(made, "the linker's map"));
      if (made.name.ends_with(".debug") && depth_.symbols)
        linked.debug_data = read_output(made, "the file of symbols");
    }
    binary_ = actions::read_binary(bytes_).value_or(actions::Binary());
    const std::optional<actions::LinkMap> map = add_linked(maps, linked);
    add_needs();
    const Index taken = audit_.objects.size();
    if (depth_.left_members || depth_.symbols) objects_.add_left();
    if (depth_.symbols) {
      add_imports(linked.symbols);
      add_symbols(std::move(linked), objects_, audit_);
    }
    if (!depth_.left_members) objects_.remove_from(taken);
    if (bytes_.data() != output_.data()) describe_derived(outputs[0].published, map);
  }

  void describe_derived(std::string_view binary, const std::optional<actions::LinkMap>& map) {
    if (link_ == subject_.entry) {
      audit_.notes.push_back(
          fmt::format("It holds the symbols of '{}'. The sizes are those in that file.", binary));
      return;
    }
    for (const Index read : audit_.steps.front().reads) {
      const File& file = audit_.files[read];
      const std::string_view folder = base::parent(file.path);
      const bool is_of_c_env =
          folder == actions::c_env_folder(false) || folder == actions::c_env_folder(true);
      if (file.is_tool || is_of_c_env || file.maker == lineage_.link() ||
          audit_.origins[file.origin].kind >= Origin::Kind::Toolchain)
        continue;
      audit_.gaps.push_back("the run that made it from the program also read " + file.path);
      break;
    }
    std::vector<LoadedSection> loaded;
    for (Index i = 0; map && i < map->sections.size(); ++i) {
      const actions::LinkMap::Section& section = map->sections[i];
      if (section.kind <= Section::Kind::Data && section.size > 0 && section.content.size() == section.size)
        loaded.push_back({i, section.load_address, section.content});
    }
    audit_.notes.push_back(fmt::format(
        "A run made it from '{}'.{}", binary,
        narrow_to_image(output_, std::move(loaded), audit_)
            ? ""
            : " It does not hold that file's sections as they are, so the sizes are those in that file."));
  }

  std::optional<actions::LinkMap> add_linked(std::span<const std::string_view> maps, LinkedCode& linked) {
    std::vector<std::string> offered;
    for (const Lineage::Use& use : lineage_.uses()) offered.emplace_back(use.name);
    actions::LinkMap map;
    try {
      map = actions::read_link_map(maps, bytes_, offered, [&](const std::string& path) {
        const std::optional<Index> file = lineage_.resolve(path);
        return file ? objects_.bytes_of(*file).value_or("") : "";
      });
    } catch (const base::Malformed&) {
      audit_.notes.emplace_back(
          "Tenon cannot read this linker's map, so all that the link was offered is listed, without sizes.");
      objects_.add_offered();
      linked.is_known = false;
      return std::nullopt;
    }
    std::set<std::string_view> defined;  // seldom needed
    const std::vector<std::optional<Index>> objects = objects_.add_linked(map, [&](std::string_view name) {
      if (defined.empty()) {
        const std::vector<std::string_view> mapped = actions::symbols_in(maps, bytes_, offered);
        defined.insert(mapped.begin(), mapped.end());
        defined.insert(binary_.defined.begin(), binary_.defined.end());
      }
      return defined.contains(name);
    });
    if (!depth_.symbols) return map;
    for (actions::FoundSymbol& found : actions::linked_symbols(maps, bytes_, linked.debug_data, map))
      linked.symbols.push_back({std::move(found.name), Symbol::State::Linked, std::move(found.section),
                                found.input ? objects[*found.input] : std::nullopt});
    return map;
  }

  // Whether the link took the library's name from this file.
  bool stands_for(const Lineage::Use& use, std::string_view name) {
    const File& file = audit_.files[use.file];
    const std::string_view own = base::basename(use.name);
    if (name.ends_with(".dll") && is_compiled(own))  // an import library
      return base::contains(objects_.bytes_of(use.file).value_or(""), std::string(name) + '\0');
    if (!is_shared_library(own)) return false;
    // The linker itself loads libraries too: this machine's, and those of the toolchain that no step made.
    if (file.is_tool && (audit_.origins[file.origin].kind == Origin::Kind::Toolchain ||
                         !own.starts_with(name.substr(0, name.find(".so")))))
      return false;
    if (own == name) return true;
    const std::optional<std::string_view> bytes = objects_.bytes_of(use.file);
    if (!bytes) return own.starts_with(name) || name.starts_with(own);
    return actions::read_binary(*bytes).value_or(actions::Binary()).own_name == name;
  }

  std::optional<Index> library_called(std::string_view name) {
    // One without a name of its own is asked for by its path.
    std::optional<Index> found = lineage_.resolve(name);
    for (const Lineage::Use& use : lineage_.uses()) {
      if (found && !audit_.files[*found].is_tool) break;
      const std::optional<Index> maker = audit_.files[use.file].maker;
      const bool is_own =
          maker && (actions::product_of(audit_.steps[*maker].kind) == actions::Product::Object ||
                    actions::product_of(audit_.steps[*maker].kind) == actions::Product::Archive);
      if (!is_own && stands_for(use, name)) found = use.file;
    }
    return found;
  }

  void add_needs() {
    for (const std::string_view name : binary_.needed)
      audit_.needs.push_back({std::string(name), library_called(name)});
    if (std::ranges::all_of(audit_.needs, [](const Need& need) { return need.file.has_value(); })) return;
    objects_.add_changed([](std::string_view path) { return is_shared_library(path) || is_compiled(path); });
  }

  void add_imports(std::vector<Symbol>& symbols) {
    std::map<std::string_view, Index> exporters;
    for (Index i = 0; i < audit_.needs.size(); ++i) {
      const std::optional<Index> file = audit_.needs[i].file;
      const actions::Binary library =
          actions::read_binary(file ? objects_.bytes_of(*file).value_or("") : "").value_or(actions::Binary());
      for (const std::string_view name : library.defined) exporters.emplace(name, i);
    }
    for (const actions::Binary::Import& imported : binary_.imports) {
      Symbol& symbol = symbols.emplace_back(std::string(imported.name), Symbol::State::Imported);
      if (const auto named = std::ranges::find(audit_.needs, imported.library, &Need::name);
          named != audit_.needs.end()) {
        symbol.need = named - audit_.needs.begin();
      } else if (const auto exporter = exporters.find(imported.name); exporter != exporters.end()) {
        symbol.need = exporter->second;
      }
    }
  }

  const Subject& subject_;
  std::string_view output_;
  std::string_view bytes_;  // of the binary, which may be what the output was made from
  Depth depth_;
  uint32_t link_;
  Audit audit_;
  Lineage lineage_;
  Objects objects_;
  actions::Binary binary_;
};

}  // namespace

Audit inspect(const Subject& subject, Depth depth) {
  const base::MappedFile output(subject.file);
  require_unchanged(subject, output.bytes());
  return Inspector(subject, output.bytes(), depth).run();
}

}  // namespace audit
