#include "audit/inspect.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "actions/kinds.h"
#include "audit/objects.h"
#include "audit/prebuilt.h"
#include "base/bytes.h"
#include "base/path.h"

namespace audit {
namespace {

class Inspector {
 public:
  explicit Inspector(const Subject& subject, std::string_view bytes)
      : subject_(subject),
        bytes_(bytes),
        lineage_(subject, audit_),
        objects_(subject.folders, lineage_, audit_) {}

  Findings run(bool all, const std::string& symbol) && {
    describe_output();
    if (actions::product_of(audit_.steps.front().kind) == actions::Product::Archive) {
      objects_.add_archived();
      if (!symbol.empty()) find_in_members(symbol);
    } else if (actions::product_of(audit_.steps.front().kind) == actions::Product::Generated) {
      describe_run();
    } else {
      binary_ = actions::read_binary(bytes_).value_or(actions::Binary());
      add_linked(symbol);
      add_needs();
      if (all) objects_.add_left();
      if (!symbol.empty()) find_in_imports(symbol);
    }
    lineage_.connect_origins();
    return {std::move(audit_), std::move(symbols_)};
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
    audit_.size = bytes_.size();
    audit_.built = subject_.journal.time;
  }

  // No map says which bytes of its inputs a run has kept.
  void describe_run() {
    for (const Lineage::Use& use : lineage_.inputs(0)) {
      const File& file = audit_.files[use.file];
      if (!file.maker || actions::product_of(audit_.steps[*file.maker].kind) != actions::Product::Binary)
        continue;
      audit_.notes.push_back(
          fmt::format("A run made it with '{}'. The audit of that file lists its objects.", file.path));
    }
  }

  std::vector<std::string_view> read_maps() {
    std::vector<std::string_view> maps;
    for (const engine::Journal::Made& made : subject_.journal.links(subject_.entry).outputs) {
      if (made.published == subject_.path || !made.name.ends_with(".map")) continue;
      maps.push_back(mapped_.emplace_back(subject_.folders.on_disk(made.published)).bytes());
      if (base::Digest::of(maps.back()) == made.digest) continue;
      throw base::Error("AUD0002",
                        fmt::format("the linker's map, '{}', was changed or removed", made.published),
                        "build again to restore it");
    }
    return maps;
  }

  void add_linked(const std::string& symbol) {
    const std::vector<std::string_view> maps = read_maps();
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
      return objects_.add_offered();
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
    if (symbol.empty()) return;
    const std::vector<actions::FoundSymbol> all = actions::find_symbol(maps, bytes_, map, symbol);
    // The symbol itself, before its copies and its static variables.
    for (const bool itself : {true, false}) {
      for (const actions::FoundSymbol& found : all) {
        if ((found.name == symbol) != itself) continue;
        symbols_.push_back({found.demangled.empty() ? found.name : found.demangled, found.section, false,
                            found.input ? objects[*found.input] : std::nullopt});
      }
    }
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

  void find_in_imports(const std::string& name) {
    const auto exports = [&](const Need& need, std::string_view symbol) {
      const std::optional<actions::Binary> library =
          actions::read_binary(need.file ? objects_.bytes_of(*need.file).value_or("") : "");
      return library && std::ranges::find(library->defined, symbol) != library->defined.end();
    };
    for (const actions::Binary::Import& imported : binary_.imports) {
      if (!actions::is_called(imported.name, name)) continue;
      const auto need = std::ranges::find_if(audit_.needs, [&](const Need& each) {
        return imported.library.empty() ? exports(each, imported.name) : each.name == imported.library;
      });
      Symbol& symbol = symbols_.emplace_back(name, "", true);
      if (need != audit_.needs.end()) symbol.need = need - audit_.needs.begin();
    }
  }

  void find_in_members(const std::string& name) {
    for (const actions::Member& member : actions::read_members(bytes_)) {
      const std::optional<actions::Binary> binary = actions::read_binary(member.bytes);
      if (!binary || std::ranges::none_of(binary->defined, [&](std::string_view each) {
            return actions::is_called(each, name);
          }))
        continue;
      // Apple's archives pad their members.
      const auto object = std::ranges::find_if(audit_.objects, [&](const Object& each) {
        constexpr size_t most_padding = 8;
        return member.bytes.size() - each.bytes < most_padding &&
               base::Digest::of(member.bytes.substr(0, each.bytes)) == each.digest;
      });
      if (object != audit_.objects.end())
        symbols_.push_back({name, "", false, object - audit_.objects.begin()});
    }
  }

  const Subject& subject_;
  std::string_view bytes_;
  Audit audit_;
  Lineage lineage_;
  Objects objects_;
  actions::Binary binary_;
  std::deque<base::MappedFile> mapped_;
  std::vector<Symbol> symbols_;
};

}  // namespace

Findings inspect(const Subject& subject, bool all, const std::string& symbol) {
  const base::MappedFile output(subject.file);
  require_unchanged(subject, output.bytes());
  return Inspector(subject, output.bytes()).run(all, symbol);
}

}  // namespace audit
