#include "audit/reproduction.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/kinds.h"
#include "base/text.h"

namespace audit {
namespace {

using engine::Journal;
using Kind = engine::Event::Kind;

struct Difference {
  const Journal::Entry* before = nullptr;
  const Journal::Entry* after = nullptr;
  std::optional<std::pair<Journal::Made, Journal::Made>> outputs;
  bool depends_on_location = false;
  bool only_in_cache = false;
};

// gcc's link-time optimisation gives its temporary objects random names, which the linker's map repeats.
bool is_noise(const Journal::Made& made, cache::Store& store) {
  return made.name.ends_with(".map") && base::contains(store.read_blob(made.digest).value_or(""), ".ltrans");
}

std::string where(const Journal::Made& made, const cache::Store& store) {
  return made.is_folder ? store.tree_path(made.digest) : store.blob_path(made.digest);
}

base::Diagnostic explain(const Difference& difference, const cache::Store& store) {
  const Journal::Entry& step = *difference.after;
  const Kind outcome = difference.before->outcome;
  base::Diagnostic diagnostic{
      "AUD0006",
      fmt::format("the {} step for '{}' gave other bytes when it ran again", step.kind, step.label)};
  if (difference.outputs) {
    diagnostic.notes = {"the build has " + where(difference.outputs->first, store),
                        "the second run gave " + where(difference.outputs->second, store)};
  }
  if (difference.before->key != step.key)
    diagnostic.notes.emplace_back(
        "the two runs did not read the same; if a file was edited in between, verify again");
  if (difference.only_in_cache) {
    diagnostic.message = fmt::format(
        "the cache held other bytes for the {} step for '{}' than the step gives", step.kind, step.label);
    diagnostic.help =
        "the outputs here are right, and the entry has been replaced; find out who can write the cache";
  } else if (difference.depends_on_location) {
    diagnostic.help = "its output holds the folder that it ran in; have it write relative paths";
  } else if (outcome == Kind::Ran) {
    diagnostic.help =
        "it is not reproducible: have it use no clock, random number, file time or order of a folder's "
        "entries";
  } else {
    diagnostic.notes.push_back(
        fmt::format("the build's result came from {}", outcome == Kind::Cached      ? "the cache"
                                                       : outcome == Kind::RemoteRan ? "the executor"
                                                                                    : "the remote cache"));
    diagnostic.help = fmt::format(
        "this machine's cache now has the second result, so verify again: if that passes, the entry was "
        "wrong{}; if not, the step is not reproducible",
        outcome == Kind::Cached ? "" : ", and `tenon build --remote-replace` replaces it there");
  }
  return diagnostic;
}

}  // namespace

std::optional<base::Diagnostic> first_difference(const Journal& first, const Journal& second,
                                                 const std::vector<uint32_t>& contradicted,
                                                 cache::Store& store) {
  std::unordered_map<std::string_view, uint32_t> by_name;
  for (uint32_t entry = 0; entry < first.entries.size(); ++entry) {
    if (!first.entries[entry].links.empty()) by_name.emplace(first.entries[entry].name, entry);
  }
  std::vector<bool> differs(second.entries.size());
  const auto is_other = [&](const Journal::Source& source) { return source.maker && differs[*source.maker]; };
  std::vector<Difference> roots;
  for (uint32_t entry = 0; entry < second.entries.size(); ++entry) {
    const auto twin = by_name.find(second.entries[entry].name);
    if (second.entries[entry].links.empty() || twin == by_name.end()) continue;
    Difference difference{&first.entries[twin->second], &second.entries[entry]};
    const Journal::Links before = first.links(twin->second);
    const Journal::Links after = second.links(entry);
    bool has_noise = false;
    for (size_t i = 0; i < std::min(before.outputs.size(), after.outputs.size()) && !difference.outputs;
         ++i) {
      if (before.outputs[i].digest == after.outputs[i].digest) continue;
      // gcc's precompiled header is a dump of its memory. What is compiled from it is compared.
      has_noise = actions::product_of(difference.after->kind) == actions::Product::CompilerState ||
                  (i > 0 && is_noise(after.outputs[i], store));
      if (!has_noise) difference.outputs = {before.outputs[i], after.outputs[i]};
    }
    // What a probe prints is its result.
    differs[entry] =
        difference.outputs || (actions::product_of(difference.after->kind) == actions::Product::Answer &&
                               before.said != after.said);
    difference.only_in_cache =
        !differs[entry] && !has_noise && std::ranges::find(contradicted, entry) != contradicted.end();
    if (!differs[entry] && !difference.only_in_cache) continue;
    if (std::ranges::any_of(after.inputs, is_other) ||
        std::ranges::any_of(second.views[after.view], is_other, &Journal::Place::source)) {
      if (difference.before->key != difference.after->key) continue;
    }
    difference.depends_on_location = second.invocation(difference.after->invocation).depends_on_location;
    roots.push_back(difference);
  }
  if (roots.empty()) return std::nullopt;
  constexpr size_t most_named = 10;
  base::Diagnostic diagnostic = explain(roots.front(), store);
  for (size_t i = 1; i < std::min(roots.size(), most_named); ++i)
    diagnostic.notes.push_back(
        fmt::format("the {} step for '{}' differs too", roots[i].after->kind, roots[i].after->label));
  if (roots.size() > most_named)
    diagnostic.notes.push_back(fmt::format("and so do {} more", roots.size() - most_named));
  return diagnostic;
}

}  // namespace audit
