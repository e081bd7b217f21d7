#include "audit/objects.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/paths.h"
#include "audit/prebuilt.h"
#include "base/path.h"
#include "cache/store.h"

namespace audit {
namespace {

constexpr const char* changed_note = "its archive has changed since the build";
constexpr const char* offered_note = "it was offered, and may have been left";

}  // namespace

std::optional<std::string_view> Objects::bytes_of(Index file) {
  const auto [place, added] = bytes_.try_emplace(file);
  if (!added) return place->second;
  const File& read = audit_.files[file];
  return place->second = read.digest ? bytes_with(*read.digest, read.path) : std::nullopt;
}

std::optional<std::string_view> Objects::bytes_with(const base::Digest& digest, std::string_view path) {
  for (const std::string& place : {folders_.on_disk(path), cache::blob_path_in(cache_folder_, digest)}) {
    const std::string_view bytes = mapped_.emplace_back(place).bytes();
    if (base::Digest::of(bytes) == digest) return bytes;
    mapped_.pop_back();
  }
  return std::nullopt;
}

std::optional<std::string_view> Objects::content_of(Index object) {
  const std::optional<base::Digest>& digest = audit_.objects[object].digest;
  const auto file = files_.find(object);
  if (file == files_.end()) return "";  // the link made it
  if (digest == audit_.files[file->second].digest) return bytes_of(file->second);
  // Members of one name are told apart by their digests, where those are known.
  const auto [named, added] = by_name_.try_emplace(file->second);
  for (const actions::Member& member :
       added ? std::span(members_of(file->second)) : std::span<const actions::Member>())
    named->second.emplace(base::basename(member.name), member.bytes);
  const auto [first, last] = named->second.equal_range(base::basename(audit_.objects[object].member));
  const auto found = std::find_if(first, last, [&](const auto& member) {
    return std::next(first) == last || !digest || base::Digest::of(member.second) == digest;
  });
  return found == last ? std::nullopt : std::optional(found->second);
}

void Objects::remove_from(Index first) {
  for (Symbol& symbol : audit_.symbols) {
    if (symbol.object >= first) symbol.file = files_.at(*std::exchange(symbol.object, std::nullopt));
  }
  audit_.objects.resize(first);
}

const std::vector<actions::Member>& Objects::members_of(Index file) {
  const auto [place, added] = members_.try_emplace(file);
  if (added) place->second = actions::read_members(bytes_of(file).value_or(""));
  return place->second;
}

actions::Product Objects::product_of(Index file) const {
  const std::optional<Index> maker = audit_.files[file].maker;
  return maker ? actions::product_of(audit_.steps[*maker].kind) : actions::Product::Other;
}

Index Objects::add(Index file, std::string_view member) {
  const File& from = audit_.files[file];
  Object& object =
      audit_.objects.emplace_back(from.path, std::string(member), member.empty() ? from.digest : std::nullopt,
                                  from.origin, true, is_prebuilt(audit_, from), from.maker);
  if (product_of(file) == actions::Product::Object) object.source = lineage_.source_of(*from.maker);
  known_.emplace(std::pair(file, member), audit_.objects.size() - 1);
  files_[audit_.objects.size() - 1] = file;
  return audit_.objects.size() - 1;
}

Index Objects::add_member(Index archive, const Lineage::Use& member) {
  const Index index = add(member.file, "");
  Object& object = audit_.objects[index];
  object.path = audit_.files[archive].path;
  object.member = base::basename(member.name);
  known_.emplace(std::pair(archive, object.member), index);
  return index;
}

// Tenon's own objects and archives are linked whole, whether or not any byte of them stays. Only of an
// archive that is searched must the map say which members were taken.
void Objects::add_made(const Lineage::Use& use) {
  if (product_of(use.file) == actions::Product::Object) add(use.file, "");
  if (product_of(use.file) != actions::Product::Archive) return;
  for (const Lineage::Use& member : lineage_.inputs(*audit_.files[use.file].maker)) {
    if (!audit_.files[member.file].maker && !is_compiled(member.name)) continue;  // a response file
    // A foreign project's link finds its archives in its view, and searches them.
    if (base::contains(use.name, actions::needed_folder) ||
        std::ranges::count(lineage_.inputs(lineage_.link()), use.file, &Lineage::Use::file) == 0) {
      offered_.emplace(std::pair(use.file, base::basename(member.name)), member);
    } else {
      add_member(use.file, member);
    }
  }
}

void Objects::add_offered_members(bool taken, const std::string& note) {
  for (const auto& [name, member] : offered_) {
    if (known_.contains(name)) continue;
    Object& object = audit_.objects[add_member(name.first, member)];
    object.taken = taken;
    object.note = note;
  }
}

void Objects::add_archived(Index step) {
  for (const Lineage::Use& use : lineage_.inputs(step)) {
    const File& file = audit_.files[use.file];
    if (product_of(use.file) == actions::Product::Archive) {
      add_archived(*file.maker);
    } else if (base::extension(use.name) == ".a") {
      if (!bytes_of(use.file)) audit_.objects[add(use.file, "")].note = changed_note;
      for (const actions::Member& member : members_of(use.file)) {
        Object& object = audit_.objects[add(use.file, member.name)];
        object.digest = base::Digest::of(member.bytes);
        object.bytes = member.bytes.size();
      }
    } else if (file.maker || is_compiled(use.name)) {
      audit_.objects[add(use.file, "")].bytes = use.size;
    }
  }
}

Index Objects::add_taken(Index file, const std::string& member, const Defines& defines) {
  if (const auto known = known_.find({file, member}); known != known_.end()) return known->second;
  if (const auto offered = offered_.find({file, member}); offered != offered_.end())
    return add_member(file, offered->second);
  const Index index = add(file, member);
  if (member.empty()) return index;
  std::vector<std::string_view> named;
  for (const actions::Member& other : members_of(file)) {
    if (other.name == member || base::basename(other.name) == member) named.push_back(other.bytes);
  }
  const size_t count = named.size();
  // A map does not tell members of one name apart, but one that was taken gave the output a symbol.
  std::erase_if(named, [&](std::string_view bytes) {
    return count > 1 &&
           std::ranges::none_of(actions::read_binary(bytes).value_or(actions::Binary()).defined, defines);
  });
  Object& object = audit_.objects[index];
  if (named.size() == 1) {
    object.digest = base::Digest::of(named.front());
  } else {
    object.note =
        !bytes_of(file) ? changed_note
        : count == 0
            ? "its archive does not hold its bytes"
            : fmt::format("{} members have this name, and the linker's map does not tell them apart", count);
  }
  return index;
}

// The link read no such file, or was not seen to.
Index Objects::add_unread(const actions::LinkMap::Input& input) {
  Object object{input.file, input.member};
  const Index origin = audit_.steps[lineage_.link()].observed ? 0 : lineage_.origin_of_path(input.file);
  const Origin::Kind kind = audit_.origins[origin].kind;
  if (kind == Origin::Kind::Host || kind == Origin::Kind::Toolchain) {
    object.origin = origin;
    object.note = "the link was not observed";
  } else {
    const auto optimises = [](const Step& step) {
      return std::ranges::any_of(step.command,
                                 [](const std::string& word) { return word.starts_with("-flto"); });
    };
    if (base::contains(input.file, ".lto.") || base::contains(input.file, ".ltrans") ||
        std::ranges::any_of(audit_.steps, optimises))
      object.origin = lineage_.origin(lineage_.places().link());
    object.maker = lineage_.link();
    object.note = "the link step made it itself, from what else it read";
  }
  audit_.objects.push_back(std::move(object));
  return audit_.objects.size() - 1;
}

std::vector<std::optional<Index>> Objects::add_linked(const actions::LinkMap& map, const Defines& defines) {
  for (const Lineage::Use& use : lineage_.uses()) add_made(use);
  std::vector<bool> has_bytes(map.inputs.size());
  for (const actions::LinkMap::Piece& piece : map.pieces) has_bytes[piece.input] = true;
  std::vector<std::optional<Index>> objects(map.inputs.size());
  base::TextMap<std::optional<Index>> files;
  bool made_its_own = false;
  for (size_t i = 0; i < objects.size(); ++i) {
    const actions::LinkMap::Input& input = map.inputs[i];
    // Some maps list shared libraries too.
    if (!has_bytes[i] && input.member.empty() && !is_compiled(input.file)) continue;
    const auto [file, added] = files.try_emplace(input.file);
    if (added) file->second = lineage_.resolve(input.file);
    objects[i] = file->second ? add_taken(*file->second, input.member, defines) : add_unread(input);
    made_its_own |= audit_.objects[*objects[i]].maker == lineage_.link();
  }
  if (made_its_own) {
    audit_.notes.emplace_back(
        "The link step compiled code itself, so some bytes cannot be given to the objects that they came "
        "from.");
    add_members(true);
    add_changed(is_compiled);
  }
  for (const actions::LinkMap::Section& section : map.sections)
    audit_.sections.push_back({section.name, section.size, section.linker, section.padding, section.kind});
  for (const actions::LinkMap::Piece& piece : map.pieces) {
    Object& object = audit_.objects[objects[piece.input].value()];
    if (object.shares.empty() || object.shares.back().section != piece.section)
      object.shares.push_back({piece.section});
    object.shares.back().bytes += piece.size;
    object.bytes += piece.size;
  }
  return objects;
}

// What is for link-time optimisation appears in no map, so all of that counts as taken.
void Objects::add_members(bool taken) {
  constexpr const char* lto_note = "it was offered for link-time optimisation, which may have left it";
  add_offered_members(taken, taken ? lto_note : "");
  const std::map<std::pair<Index, std::string>, Index> listed = known_;
  for (const Lineage::Use& use : lineage_.uses()) {
    if (audit_.files[use.file].is_tool || product_of(use.file) == actions::Product::Archive ||
        product_of(use.file) == actions::Product::Object)
      continue;
    std::vector<actions::Member> members = members_of(use.file);
    if (taken && members.empty()) members.push_back({"", bytes_of(use.file).value_or("")});
    for (const actions::Member& member : members) {
      if (taken && !actions::is_bitcode(member.bytes)) continue;
      const base::Digest digest = base::Digest::of(member.bytes);
      const auto is_listed = [&](std::string_view name) {
        const auto found = listed.find({use.file, std::string(name)});
        return found != listed.end() && audit_.objects[found->second].digest.value_or(digest) == digest;
      };
      if (is_listed(member.name) || is_listed(base::basename(member.name))) continue;
      Object& object = audit_.objects[add(use.file, member.name)];
      object.digest = digest;
      object.taken = taken;
      if (taken) object.note = lto_note;
    }
  }
}

void Objects::add_changed(const std::function<bool(std::string_view)>& may_matter) {
  for (const Lineage::Use& use : lineage_.uses()) {
    const auto listed = known_.lower_bound({use.file, ""});
    const bool is_listed = listed != known_.end() && listed->first.first == use.file;
    if (is_listed || audit_.files[use.file].is_tool || product_of(use.file) == actions::Product::Archive ||
        !may_matter(use.name))
      continue;
    if (!bytes_of(use.file))
      audit_.objects[add(use.file, "")].note = "it has changed since the build, and may have been taken";
  }
}

void Objects::add_left() {
  if (!audit_.sections.empty()) add_members(false);
}

void Objects::add_offered() {
  for (const Lineage::Use& use : lineage_.uses()) {
    const size_t before = audit_.objects.size();
    add_made(use);
    if (audit_.objects.size() == before && is_compiled(use.name) &&
        product_of(use.file) != actions::Product::Archive)
      audit_.objects[add(use.file, "")].note = offered_note;
  }
  add_offered_members(true, offered_note);
}

}  // namespace audit
