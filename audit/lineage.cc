#include "audit/lineage.h"

#include <fmt/core.h>

#include "actions/kinds.h"
#include "actions/paths.h"
#include "base/bytes.h"
#include "sandbox/command.h"

namespace audit {

using engine::Journal;

Lineage::Lineage(const Subject& subject, uint32_t link, Audit& audit)
    : journal_(subject.journal),
      root_(subject.folders.root),
      audit_(audit),
      places_(journal_, subject.path),
      steps_(journal_.entries.size()),
      files_(journal_.file_info_count()) {
  origin(0);
  step(subject.entry);
  link_ = step(link);
  for (Index next = 0; next < entries_.size(); ++next) fill(next, entries_[next]);
}

// The archive and the patches are those that the steps were given, whatever the manifest says.
void Lineage::add_fetch_record(const SourceRoot& source_root, Origin& origin) {
  for (std::optional<uint32_t> at = source_root.maker; at && !journal_.entries[*at].links.empty();) {
    const Journal::Entry& entry = journal_.entries[*at];
    const Journal::Invocation invocation = journal_.invocation(entry.invocation);
    const Journal::Links links = journal_.links(*at);
    const uint32_t here = *std::exchange(at, std::nullopt);
    if (actions::product_of(entry.kind) == actions::Product::PatchedTree) {
      for (size_t i = 0; i < origin.patches.size(); ++i)
        origin.patches[i].digest = journal_.file_info(invocation.inputs.at(i)).digest;
      for (const Journal::Place& place : journal_.views[links.view]) {
        if (place.source.maker && *place.source.maker < here) at = place.source.maker;
      }
    } else if (!links.inputs.empty() && origin.git.empty() && source_root.inner.empty()) {
      origin.digest = journal_.file_info(invocation.inputs.at(0)).digest;
      const Journal::Source& archive = links.inputs.front();
      if (archive.path.empty()) at = archive.maker;
      if (!archive.path.empty() && origin.url.empty() && !origin.path.starts_with('/'))
        origin.path =
            archive.maker ? places_.of_input({}, archive).path : base::relative_to(root_, archive.path);
    }
  }
}

Index Lineage::origin(size_t source_root) {
  const auto [place, added] = origins_.try_emplace(source_root, audit_.origins.size());
  if (added)
    add_fetch_record(places_.source_roots()[source_root],
                     audit_.origins.emplace_back(places_.source_roots()[source_root].origin));
  return place->second;
}

Index Lineage::origin_of_path(std::string_view path) {
  return origin(places_.of_read(path, journal_.links(entries_[link_]).view).source_root);
}

Index Lineage::step(uint32_t entry) {
  if (!steps_[entry]) {
    steps_[entry] = entries_.size();
    entries_.push_back(entry);
  }
  return *steps_[entry];
}

// A key holds the toolchain's identity in place of its files' digests, so they are taken now.
std::optional<base::Digest> Lineage::sealed_digest(const RootedFile& rooted) {
  const SourceRoot& source_root = places_.source_roots()[rooted.source_root];
  if (!has_same_toolchain_) {
    const std::string identity = base::read_file(base::join(source_root.disk, "identity")).value_or("");
    has_same_toolchain_ = source_root.origin.digest && identity.starts_with(source_root.origin.digest->hex());
    if (!*has_same_toolchain_)
      audit_.notes.emplace_back(
          "The toolchain of the build is no longer installed, so its files have no digests.");
  }
  const std::optional<std::string> bytes =
      base::read_file(base::join(source_root.disk, base::below(source_root.shown, rooted.path).value_or("")));
  return *has_same_toolchain_ && bytes ? std::optional(base::Digest::of(*bytes)) : std::nullopt;
}

Index Lineage::file(const RootedFile& rooted, const engine::FileInfo& file_info) {
  const auto [place, added] = by_path_and_digest_.try_emplace(
      base::Writer().digest(file_info.digest).bytes() + rooted.path, audit_.files.size());
  if (!added) return place->second;
  File made{rooted.path, file_info.digest, origin(places_.owner_of(rooted.path, rooted.source_root)),
            places_.is_tool(rooted, file_info.executable)};
  if (file_info.sealed) made.digest = made.is_tool ? std::nullopt : sealed_digest(rooted);
  // How a package or a tree was fetched is told by its origin.
  if (rooted.maker && places_.source_roots()[rooted.source_root].maker != rooted.maker)
    made.maker = step(*rooted.maker);
  audit_.files.push_back(std::move(made));
  return place->second;
}

void Lineage::fill(Index step, uint32_t entry) {
  const Journal::Entry& action = journal_.entries[entry];
  const Journal::Invocation invocation = journal_.invocation(action.invocation);
  const Journal::Links links = journal_.links(entry);
  if (links.inputs.size() != invocation.inputs.size()) throw base::Malformed();
  Step made{std::string(action.kind),
            std::string(action.label),
            {invocation.arguments.begin(), invocation.arguments.end()},
            {invocation.environment.begin(), invocation.environment.end()},
            invocation.kept ? std::optional(action.key) : std::nullopt,
            std::string(engine::outcome_of(action.outcome)),
            invocation.observed};
  for (std::vector<std::string>* words : {&made.command, &made.environment}) {
    for (std::string& word : *words) {
      if (base::contains(word, sandbox::work_folder_mark))
        word = base::replace_all(word, sandbox::work_folder_mark, "$PWD");
    }
  }
  std::vector<Use> inputs;
  for (size_t i = 0; i < invocation.inputs.size(); ++i) {
    const engine::FileInfo& file_info = journal_.file_info(invocation.inputs[i]);
    const Journal::Source& source = links.inputs[i];
    const bool is_output = source.maker && source.path.empty();
    const bool is_literal = !source.maker && source.path.empty();
    inputs.push_back({file_info.path,
                      file(is_literal ? places_.of_literal(file_info.path, entry)
                                      : places_.of_input(file_info.path, source),
                           file_info),
                      is_output ? journal_.links(*source.maker).outputs.at(source.output).size : 0});
    made.reads.push_back(inputs.back().file);
  }
  if (step == link_) uses_ = inputs;
  for (const std::string_view setting : invocation.settings) {
    if (step == link_ && setting.starts_with("folder=")) folder_ = setting.substr(setting.find('=') + 1);
  }
  std::optional<Index> source;
  for (const uint32_t number : invocation.reads) {
    const engine::FileInfo& file_info = journal_.file_info(number);
    if (step == link_ && file_info.type == base::FileType::Link)
      crossed_.emplace(file_info.path, file_info.target);
    if (file_info.type != base::FileType::File) continue;
    if (!files_[number]) files_[number] = file(places_.of_read(file_info.path, links.view), file_info);
    made.reads.push_back(*files_[number]);
    if (step == link_) uses_.push_back({file_info.path, made.reads.back()});
    if (!invocation.sources.empty() && file_info.path == invocation.sources.front())
      source = made.reads.back();
  }
  for (const Use& use : step == link_ ? std::span(uses_) : std::span<Use>())
    used_.emplace(use.name, use.file);
  if (!made.observed) {
    audit_.notes.push_back(fmt::format("The {} step for '{}' was not observed: {}.", made.kind, made.label,
                                       invocation.kept
                                           ? "all that it could see is listed as read, but for the toolchain"
                                           : "it may have read more than is listed"));
  }
  audit_.steps.push_back(std::move(made));
  inputs_.push_back(std::move(inputs));
  sources_.push_back(source);
}

std::optional<Index> Lineage::resolve(std::string_view path) const {
  constexpr int most_links = 40;
  const std::string whole = path.starts_with('/') ? std::string(path) : base::join(folder_, path);
  std::string rest(base::below(sandbox::work_folder, whole).value_or(whole));
  std::string at = rest.starts_with('/') ? "/" : "";
  int links = 0;
  for (std::string_view left = rest, name; !(name = base::pop_name(left)).empty() && links < most_links;) {
    if (name == "..") at = std::string(base::parent(at));
    if (name == "." || name == "..") continue;
    std::string next = base::join(at, name);
    const auto link = crossed_.find(next);
    if (link == crossed_.end()) {
      at = std::move(next);
      continue;
    }
    ++links;
    const std::optional<std::string_view> inner = base::below(sandbox::work_folder, link->second);
    if (link->second.starts_with('/')) at = inner ? "" : "/";
    rest = fmt::format("{}/{}", inner.value_or(link->second), left);
    left = rest;
  }
  const auto found = used_.find(at);
  return found == used_.end() ? std::nullopt : std::optional(found->second);
}

void Lineage::connect_origins() {
  const std::vector<SourceRoot>& source_roots = places_.source_roots();
  base::TextMap<size_t> packages;
  for (size_t i = 0; i < source_roots.size(); ++i) {
    if (source_roots[i].origin.kind == Origin::Kind::Package)
      packages.emplace(source_roots[i].origin.name, i);
  }
  std::map<size_t, size_t> named_by{{0, 0}};
  std::vector<size_t> queue{0};
  for (size_t next = 0; next < queue.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    for (const std::string& name : source_roots[queue[next]].dependencies) {
      const auto found = packages.find(name);
      if (found != packages.end() && named_by.emplace(found->second, queue[next]).second)
        queue.push_back(found->second);
    }
  }
  const auto owner_of = [&](size_t source_root) {
    const Origin& origin = source_roots[source_root].origin;
    const auto found = packages.find(origin.kind == Origin::Kind::Package ? origin.name : origin.package);
    return found == packages.end() ? 0 : found->second;
  };
  // A package that only leads to others belongs in the audit too.
  for (const auto& [source_root, index] : std::map(origins_)) {
    for (size_t at = owner_of(source_root); at != 0; at = named_by[at]) origin(at);
  }
  for (const auto& [source_root, index] : origins_) {
    Origin& made = audit_.origins[index];
    for (size_t at = owner_of(source_root); at != 0; at = named_by[at])
      made.chain.push_back(source_roots[at].origin.name);
    made.chain.push_back(source_roots[0].origin.name);
    std::ranges::reverse(made.chain);
    if (made.kind != Origin::Kind::Package)
      audit_.origins[origins_.at(owner_of(source_root))].uses.push_back(index);
    for (const std::string& name : source_roots[source_root].dependencies) {
      const auto package = packages.find(name);
      const auto used = package == packages.end() ? origins_.end() : origins_.find(package->second);
      if (used != origins_.end()) base::append_new(made.uses, std::vector{used->second});
    }
  }
}

}  // namespace audit
