#include "engine/journal_pack.h"

#include <fcntl.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <unordered_map>

#include "base/bytes.h"
#include "base/file.h"
#include "base/path.h"

namespace engine {
namespace {

constexpr std::string_view pack_prefix = "pack-";
constexpr std::string_view format = "tenon journal ranges 1";

std::string path_of(const std::string& folder, std::string_view prefix, uint64_t number) {
  return base::join(folder, std::string(prefix) + std::to_string(number));
}

std::set<uint64_t> numbers_in(const std::string& folder, std::string_view prefix) {
  std::set<uint64_t> numbers;
  for (const base::FolderEntry& file : base::entries_in(folder)) {
    if (!file.name.starts_with(prefix)) continue;
    const std::string_view digits = std::string_view(file.name).substr(prefix.size());
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    if (error == std::errc() && end == digits.end()) numbers.insert(number);
  }
  return numbers;
}

std::optional<uint64_t> pack_for(const std::set<uint64_t>& packs, uint64_t build) {
  const auto later = packs.upper_bound(build);
  return later == packs.begin() ? std::nullopt : std::optional(*std::prev(later));
}

struct Delta {
  base::Writer ranges;
  std::string added;  // to the end of the pack
};

// Nullopt if much of the journal is new. The pack is indexed at intervals, and a match is grown both ways.
std::optional<Delta> delta_of(std::string_view journal, std::string_view pack) {
  constexpr size_t key_size = 32;
  constexpr size_t most_keys = 16384;
  const size_t interval = std::max(key_size, pack.size() / most_keys);
  std::unordered_map<std::string_view, size_t> places;
  for (size_t at = 0; at + key_size <= pack.size(); at += interval)
    places.emplace(pack.substr(at, key_size), at);

  Delta delta;
  delta.ranges.text(format);
  size_t done = 0;
  const auto add_until = [&](size_t end) {
    if (end > done) delta.ranges.number(pack.size() + delta.added.size()).number(end - done);
    delta.added += journal.substr(done, end - done);
  };
  for (size_t at = 0; at + key_size <= journal.size(); ++at) {
    if (delta.added.size() + (at - done) > journal.size() / 4) return std::nullopt;
    const auto place = places.find(journal.substr(at, key_size));
    if (place == places.end()) continue;
    size_t from = place->second;
    for (; at > done && from > 0 && journal[at - 1] == pack[from - 1]; --at) --from;
    add_until(at);
    const size_t size = std::ranges::mismatch(journal.substr(at), pack.substr(from)).in2 - &pack[from];
    delta.ranges.number(from).number(size);
    done = at + size;
    at = done - 1;
  }
  add_until(journal.size());
  return delta;
}

}  // namespace

void pack_journal(const std::string& folder, uint64_t build, std::string_view journal) {
  const std::string pack =
      path_of(folder, pack_prefix, pack_for(numbers_in(folder, pack_prefix), build).value_or(build));
  std::optional<Delta> delta;
  // A pack stays for as long as one journal needs it, so it may not grow without bound.
  if (const base::MappedFile known(pack); !known.bytes().empty() && known.bytes().size() < 2 * journal.size())
    delta = delta_of(journal, known.bytes());
  if (delta) {
    base::write_all(base::open_file(pack, O_WRONLY | O_APPEND | O_NOFOLLOW).get(), delta->added, pack);
  } else {
    base::write_file(path_of(folder, pack_prefix, build), journal);
    delta.emplace().ranges.text(format).number(0).number(journal.size());
  }
  base::write_file(path_of(folder, "", build), delta->ranges.bytes());
}

std::string unpack_journal(const std::string& folder, uint64_t build) try {
  std::string file = base::read_file(path_of(folder, "", build)).value_or("");
  base::Reader ranges(file);
  if (ranges.text() != format) return file;  // it is stored whole
  const base::MappedFile pack(
      path_of(folder, pack_prefix, pack_for(numbers_in(folder, pack_prefix), build).value_or(build)));
  std::string journal;
  while (!ranges.at_end()) {
    const std::string_view rest = pack.bytes().substr(ranges.index(pack.bytes().size()));
    journal += rest.substr(0, ranges.number());
  }
  return journal;
} catch (const base::Malformed&) {
  return {};
}

void keep_journals(const std::string& folder, const std::set<uint64_t>& builds) {
  for (const uint64_t build : numbers_in(folder, "")) {
    if (!builds.contains(build)) base::remove_tree(path_of(folder, "", build));
  }
  const std::set<uint64_t> packs = numbers_in(folder, pack_prefix);
  std::set<uint64_t> unused = packs;
  for (const uint64_t build : builds) unused.erase(pack_for(packs, build).value_or(build));
  for (const uint64_t pack : unused) base::remove_tree(path_of(folder, pack_prefix, pack));
}

}  // namespace engine
