#include "audit/places.h"

#include "actions/kinds.h"
#include "actions/paths.h"
#include "actions/toolchain/toolchain.h"
#include "audit/runtimes.h"

namespace audit {
namespace {

// The entry of the path itself, or of the nearest folder above it.
template <class Value>
auto nearest(const base::TextMap<Value>& map, std::string_view path) {
  auto found = map.find(path);
  while (found == map.end() && !path.empty() && path != "/") found = map.find(path = base::parent(path));
  return found;
}

}  // namespace

Places::Places(const engine::Journal& journal, std::string_view output)
    : journal_(journal), context_(build_info_of(journal)) {
  if (context_.source_roots.empty()) context_.source_roots.emplace_back();
  if (const auto made = context_.artifacts.find(output); made != context_.artifacts.end()) {
    const auto own = std::ranges::find_if(context_.source_roots, [&](const SourceRoot& source_root) {
      return source_root.origin.kind == Origin::Kind::Package &&
             source_root.origin.name == made->second.package;
    });
    if (own != context_.source_roots.end()) std::rotate(context_.source_roots.begin(), own, own + 1);
  }
  for (SourceRoot& source_root : std::exchange(context_.source_roots, {})) add_home(std::move(source_root));
  top_ = by_prefix_[""];
  // `ctx.dependency_dir` shows a member where any other dependency lies.
  for (size_t i = 0; i < source_roots().size(); ++i) {
    const Origin& origin = source_roots()[i].origin;
    if (origin.kind == Origin::Kind::Package)
      by_prefix_.emplace(base::join(actions::packages_folder, origin.name), i);
  }
  const std::string root = source_roots().front().origin.name;
  const auto gen = std::ranges::find_if(source_roots(), [&](const SourceRoot& source_root) {
    return source_root.origin.kind == Origin::Kind::Generator && source_root.origin.package == root;
  });
  generated_ = gen == source_roots().end() ? 0 : gen - source_roots().begin();
  link_ = add_home({{Origin::Kind::Link, "link-time optimisation"}});
  first_runtime_ = source_roots().size();
  for (const Origin& runtime : runtime_origins()) add_home({runtime});
  host_ = add_home({{Origin::Kind::Host, "this machine"}, "/", "/"});
  const std::string helpers(actions::helpers_folder);
  add_home({{Origin::Kind::Toolchain, "tenon", "", context_.tenon}, helpers, helpers});
  for (const std::vector<engine::Journal::Place>& view : journal.views) {
    for (const engine::Journal::Place& place : view) {
      if (place.path != actions::toolchain_folder || by_prefix_.contains(place.path)) continue;
      SourceRoot zig{{Origin::Kind::Toolchain, "zig", "", std::string(actions::zig_version)},
                     std::string(place.path),
                     std::string(place.path),
                     std::string(place.source.path)};
      std::string_view identity = place.identity;
      zig.origin.digest = base::Digest::from_hex(base::pop_line(identity));
      by_prefix_.emplace(actions::runtimes_folder, add_home(std::move(zig)));
    }
  }
}

size_t Places::owner_of(std::string_view path, size_t source_root) const {
  const std::optional<size_t> runtime = runtime_of(path, context_.target);
  return runtime ? first_runtime_ + *runtime : source_root;
}

size_t Places::add_home(SourceRoot source_root) {
  by_prefix_.emplace(source_root.prefix, source_roots().size());
  if (!source_root.disk.empty()) by_disk_.emplace(source_root.disk, source_roots().size());
  context_.source_roots.push_back(std::move(source_root));
  return source_roots().size() - 1;
}

RootedFile Places::in_source_root(std::string_view path) const {
  const auto found = nearest(by_prefix_, path);
  const size_t source_root = found == by_prefix_.end() ? top_ : found->second;
  const bool is_runtime = found != by_prefix_.end() && found->first == actions::runtimes_folder;
  const std::optional<std::string_view> inner = base::below(
      found == by_prefix_.end() || is_runtime ? source_roots()[source_root].prefix : found->first, path);
  return {inner && source_root != host_ ? base::join(source_roots()[source_root].shown, *inner)
                                        : std::string(path),
          source_root};
}

RootedFile Places::of_local(std::string_view path) const {
  const auto found = nearest(by_disk_, path);
  if (found == by_disk_.end()) return {std::string(path), host_};
  return {base::join(source_roots()[found->second].shown, base::below(found->first, path).value_or("")),
          found->second};
}

// An object belongs to its source, though it lies in a foreign project's build folder.
bool Places::is_compiled_by(std::optional<uint32_t> maker) const {
  const actions::Product product =
      maker ? actions::product_of(journal_.entries[*maker].kind) : actions::Product::Other;
  return product == actions::Product::Object || product == actions::Product::Archive;
}

// That of the source that it works on.
size_t Places::source_root_of_action(uint32_t entry) {
  if (const auto known = action_roots_.find(entry); known != action_roots_.end()) return known->second;
  const engine::Journal::Entry& action = journal_.entries[entry];
  if (action.links.empty()) return generated_;
  const engine::Journal::Invocation invocation = journal_.invocation(action.invocation);
  size_t source_root = generated_;
  if (actions::product_of(action.kind) == actions::Product::Runtime) {
    source_root = in_source_root(actions::toolchain_folder).source_root;
  } else if (actions::product_of(action.kind) != actions::Product::Generated && !invocation.sources.empty()) {
    source_root = in_source_root(invocation.sources.front()).source_root;
  } else if ((actions::product_of(action.kind) == actions::Product::Archive ||
              actions::product_of(action.kind) == actions::Product::Binary) &&
             !invocation.inputs.empty()) {
    source_root = of_input({}, journal_.links(entry).inputs.at(0)).source_root;
  }
  return action_roots_[entry] = source_root;
}

RootedFile Places::of_read(std::string_view path, uint32_t view) {
  RootedFile found = in_source_root(path);
  if (!base::below(actions::out_folder, path)) return found;
  const auto [makers, added] = makers_.try_emplace(view);
  for (const engine::Journal::Place& place :
       added ? std::span(journal_.views[view]) : std::span<const engine::Journal::Place>()) {
    if (place.source.maker) makers->second.emplace(place.path, *place.source.maker);
  }
  if (const auto made = nearest(makers->second, path); made != makers->second.end())
    found.maker = made->second;
  if (found.source_root == top_ || is_compiled_by(found.maker))
    found.source_root = found.maker ? source_root_of_action(*found.maker) : generated_;
  return found;
}

RootedFile Places::of_input(std::string_view path, const engine::Journal::Source& source) {
  if (!source.maker)
    return source.path.empty() ? RootedFile{std::string(path), generated_} : of_local(source.path);
  for (size_t i = 0; !source.path.empty() && i < source_roots().size(); ++i) {
    const std::optional<std::string_view> inner = base::below(source_roots()[i].inner, source.path);
    if (source_roots()[i].maker == source.maker && inner)
      return {base::join(source_roots()[i].shown, *inner), i, source.maker};
  }
  // An action that makes one file for other actions is named after it.
  const engine::Journal::Entry& maker = journal_.entries[*source.maker];
  const std::string_view published =
      maker.links.empty() ? "" : journal_.links(*source.maker).outputs.at(source.output).published;
  RootedFile found = in_source_root(!published.empty() ? base::join(published, source.path)
                                    : base::below(actions::out_folder, maker.name) ? std::string(maker.name)
                                                                                   : std::string(path));
  found.maker = source.maker;
  if (found.source_root == top_ || is_compiled_by(found.maker))
    found.source_root = source_root_of_action(*source.maker);
  return found;
}

RootedFile Places::of_literal(std::string_view path, uint32_t entry) const {
  const std::string_view name = journal_.entries[entry].name;
  const size_t source_root = in_source_root(name.substr(name.find(' ') + 1)).source_root;
  return {std::string(path),
          source_roots()[source_root].origin.kind == Origin::Kind::Generator ? source_root : 0};
}

std::string_view Places::label_of(std::string_view path) {
  if (labels_.empty()) {
    for (const engine::Journal::Entry& entry : journal_.entries) labels_.emplace(entry.name, entry.label);
  }
  const auto found = labels_.find(path);
  return found == labels_.end() ? path : found->second;
}

bool Places::is_tool(const RootedFile& file, bool executable) const {
  const Origin& origin = source_roots()[file.source_root].origin;
  if (file.source_root != host_ &&
      (origin.kind != Origin::Kind::Toolchain || file.maker != source_roots()[file.source_root].maker))
    return false;
  const std::string_view name = base::basename(file.path);
  // clang reads os-release, to learn where a system keeps things.
  return name == "os-release" || name.ends_with(".so") || base::contains(name, ".so.") ||
         (executable && !base::contains(file.path, "/include/"));
}

}  // namespace audit
