#include "actions/precompile/index.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "base/bytes.h"

namespace actions::precompile {

std::string IndexContent::encode() const {
  std::unordered_map<HeaderSet, size_t> numbers;
  std::vector<std::string> sets;
  const auto number_of = [&](const HeaderSet& set) {
    const auto [place, added] = numbers.try_emplace(set, sets.size());
    if (added) sets.push_back(set.to_string());
    return place->second;
  };
  base::Writer rest;
  rest.number(headers.size());
  for (const auto& [name, included] : headers) rest.text(name).number(number_of(included));
  base::Writer table;
  std::vector<uint32_t> offsets;
  for (const auto& [name, uses] : names) {
    offsets.push_back(table.bytes().size());
    table.text(name).number(number_of(uses.mentioned_by)).number(number_of(uses.changed_by));
    table.number(number_of(uses.declared_by))
        .flag(uses.is_global)
        .flag(uses.is_macro)
        .flag(uses.is_predefined);
    table.text(uses.predefinition).text(uses.definition);
  }
  rest.texts(lookups).texts(deprecated_macros).text(table.bytes());
  rest.text({reinterpret_cast<const char*>(offsets.data()), offsets.size() * sizeof(uint32_t)});
  return base::Writer().texts(sets).bytes() + rest.bytes();
}

Index::Index(std::string bytes) : bytes_(std::move(bytes)) {
  base::Reader reader(bytes_);
  sets_.resize(reader.count());
  for (HeaderSet& set : sets_) {
    const std::string_view places = reader.text();
    if (places.size() != set.size()) throw base::Malformed();
    for (size_t i = 0; i < set.size(); ++i) set[i] = places[set.size() - 1 - i] == '1';
  }
  included_.resize(reader.index(HeaderSet().size() + 1));
  if (included_.size() < tier_count) throw base::Malformed();
  for (size_t header = 0; header < included_.size(); ++header) {
    headers_.emplace(reader.text(), header);
    included_[header] = sets_[reader.index(sets_.size())];
  }
  for (std::vector<std::string_view>* names : {&lookups_, &deprecated_macros_}) {
    names->resize(reader.count());
    for (std::string_view& name : *names) name = reader.text();
  }
  names_ = reader.text();
  const std::string_view offsets = reader.text();
  offsets_.resize(offsets.size() / sizeof(uint32_t));
  if (offsets_.empty()) throw base::Malformed();
  std::memcpy(offsets_.data(), offsets.data(), offsets_.size() * sizeof(uint32_t));
  if (std::ranges::max(offsets_) >= names_.size()) throw base::Malformed();
}

std::optional<size_t> Index::header_named(std::string_view name) const {
  const auto found = headers_.find(name);
  return found == headers_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Index::Name> Index::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(
      offsets_, name, {}, [this](uint32_t offset) { return base::Reader(names_.substr(offset)).text(); });
  if (found == offsets_.end()) return std::nullopt;
  base::Reader reader(names_.substr(*found));
  if (reader.text() != name) return std::nullopt;
  const auto set = [&] { return sets_[reader.index(sets_.size())]; };
  return Name{set(), set(), set(), reader.flag(), reader.flag(), reader.flag(), reader.text(), reader.text()};
}

}  // namespace actions::precompile
