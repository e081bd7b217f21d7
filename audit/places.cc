#include "audit/places.h"

#include "actions/paths.h"
#include "actions/toolchain/toolchain.h"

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

Places::Places(const engine::Journal& journal) : journal_(journal), context_(context_of(journal)) {
  if (context_.homes.empty()) context_.homes.emplace_back();
  for (Home& home : std::exchange(context_.homes, {})) add_home(std::move(home));
  const std::string root = homes().front().origin.name;
  const auto gen = std::ranges::find_if(homes(), [&](const Home& home) {
    return home.origin.kind == Origin::Kind::Generator && home.origin.package == root;
  });
  generated_ = gen == homes().end() ? 0 : gen - homes().begin();
  host_ = add_home({{Origin::Kind::Host, "this machine"}, "/", "/"});
  const std::string helpers(actions::helpers_folder);
  add_home({{Origin::Kind::Toolchain, "tenon", "", context_.tenon}, helpers, helpers});
  for (const std::vector<engine::Journal::Place>& view : journal.views) {
    for (const engine::Journal::Place& place : view) {
      if (place.path != actions::toolchain_folder || by_prefix_.contains(place.path)) continue;
      Home zig{{Origin::Kind::Toolchain, "zig", "", std::string(actions::zig_version)},
               std::string(place.path),
               std::string(place.path),
               std::string(place.source.path)};
      std::string_view identity = place.identity;
      zig.origin.digest = base::Digest::from_hex(base::pop_line(identity));
      by_prefix_.emplace(actions::runtimes_folder, add_home(std::move(zig)));
    }
  }
}

size_t Places::add_home(Home home) {
  by_prefix_.emplace(home.prefix, homes().size());
  if (!home.disk.empty()) by_disk_.emplace(home.disk, homes().size());
  context_.homes.push_back(std::move(home));
  return homes().size() - 1;
}

Located Places::in_home(std::string_view path) const {
  const auto found = nearest(by_prefix_, path);
  const size_t home = found == by_prefix_.end() ? 0 : found->second;
  const std::optional<std::string_view> inner = base::below(homes()[home].prefix, path);
  return {inner && home != host_ ? base::join(homes()[home].shown, *inner) : std::string(path), home};
}

Located Places::of_local(std::string_view path) const {
  const auto found = nearest(by_disk_, path);
  if (found == by_disk_.end()) return {std::string(path), host_};
  return {base::join(homes()[found->second].shown, base::below(found->first, path).value_or("")),
          found->second};
}

// That of the source that it works on.
size_t Places::home_of_action(uint32_t entry) {
  if (const auto known = action_homes_.find(entry); known != action_homes_.end()) return known->second;
  const engine::Journal::Entry& action = journal_.entries[entry];
  if (action.links.empty()) return generated_;
  const engine::Journal::Invocation invocation = journal_.invocation(action.invocation);
  size_t home = generated_;
  if (action.kind == "runtime" || action.kind == "import") {
    home = in_home(actions::toolchain_folder).home;
  } else if (action.kind != "generate" && !invocation.sources.empty()) {
    home = in_home(invocation.sources.front()).home;
  } else if (action.kind == "archive" && !invocation.inputs.empty()) {
    home = of_input({}, journal_.links(entry).inputs.at(0)).home;
  }
  return action_homes_[entry] = home;
}

Located Places::of_read(std::string_view path, uint32_t view) {
  Located found = in_home(path);
  if (!base::below(actions::out_folder, path)) return found;
  const auto [makers, added] = makers_.try_emplace(view);
  for (const engine::Journal::Place& place :
       added ? std::span(journal_.views[view]) : std::span<const engine::Journal::Place>()) {
    if (place.source.maker) makers->second.emplace(place.path, *place.source.maker);
  }
  if (const auto made = nearest(makers->second, path); made != makers->second.end())
    found.maker = made->second;
  if (found.home == 0) found.home = found.maker ? home_of_action(*found.maker) : generated_;
  return found;
}

Located Places::of_input(std::string_view path, const engine::Journal::Source& source) {
  if (!source.maker)
    return source.path.empty() ? Located{std::string(path), generated_} : of_local(source.path);
  for (size_t i = 0; !source.path.empty() && i < homes().size(); ++i) {
    const std::optional<std::string_view> inner = base::below(homes()[i].inner, source.path);
    if (homes()[i].maker == source.maker && inner)
      return {base::join(homes()[i].shown, *inner), i, source.maker};
  }
  // An action that makes one file for other actions is named after it.
  const engine::Journal::Entry& maker = journal_.entries[*source.maker];
  const std::string_view published =
      maker.links.empty() ? "" : journal_.links(*source.maker).outputs.at(source.output).published;
  Located found = in_home(!published.empty()                             ? base::join(published, source.path)
                          : base::below(actions::out_folder, maker.name) ? std::string(maker.name)
                                                                         : std::string(path));
  found.maker = source.maker;
  if (found.home == 0) found.home = home_of_action(*source.maker);
  return found;
}

std::string_view Places::label_of(std::string_view path) {
  if (labels_.empty()) {
    for (const engine::Journal::Entry& entry : journal_.entries) labels_.emplace(entry.name, entry.label);
  }
  const auto found = labels_.find(path);
  return found == labels_.end() ? path : found->second;
}

bool Places::is_tool(const Located& file, bool executable) const {
  const Origin& origin = homes()[file.home].origin;
  if (file.home != host_ && (origin.kind != Origin::Kind::Toolchain || file.maker)) return false;
  const std::string_view name = base::basename(file.path);
  // clang reads os-release, to learn where a system keeps things.
  return name == "os-release" || name.ends_with(".so") || base::contains(name, ".so.") ||
         (executable && !base::contains(file.path, "/include/"));
}

}  // namespace audit
