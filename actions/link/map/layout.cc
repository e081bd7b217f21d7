#include "actions/link/map/layout.h"

#include <algorithm>

namespace actions {

namespace {

SectionKind kind_of(const BinarySection& section) {
  if (section.name.starts_with(".debug_") || section.name.starts_with(".zdebug_") ||
      section.name.starts_with("__debug_"))
    return SectionKind::Debug;
  if (!section.is_loaded) return SectionKind::Other;
  return section.is_zeros ? SectionKind::Zeros : section.is_code ? SectionKind::Code : SectionKind::Data;
}

}  // namespace

Layout::Layout(std::vector<BinarySection> sections, const std::vector<std::string>& offered,
               bool keeps_symbols)
    : sections_(std::move(sections)),
      spans_(sections_.size()),
      offered_(offered),
      offered_set_(offered.begin(), offered.end(), offered.size()),
      keeps_symbols_(keeps_symbols) {
  for (uint32_t i = 0; i < sections_.size(); ++i) {
    if (sections_[i].size > UINT64_MAX - sections_[i].address) throw base::Malformed();
    unclaimed_.emplace(sections_[i].name, i);
  }
}

uint32_t Layout::section(std::string_view name, uint64_t address, uint64_t size) {
  const auto [first, last] = unclaimed_.equal_range(name);
  for (auto at = first; at != last; ++at) {
    const uint32_t index = at->second;
    if (sections_[index].address != address || sections_[index].size != size) continue;
    unclaimed_.erase(at);
    return index;
  }
  // What is not loaded may have been stripped or compressed.
  if (size != 0 && first != last && sections_[first->second].is_loaded) throw base::Malformed();
  return no_section;
}

Owner Layout::add_input(std::string_view file, std::string_view member) {
  inputs_.push_back({std::string(file), std::string(member)});
  texts_.emplace_back();
  return static_cast<Owner>(inputs_.size() - 1);
}

std::optional<Owner> Layout::known_input(std::string_view text) {
  if (text.empty()) throw base::Malformed();
  // Each section has the inputs in much the same order, which saves hashing their long names.
  for (const Owner guess : {last_ + 1, last_}) {
    if (guess < texts_.size() && texts_[guess] == text) return last_ = guess;
  }
  if (const auto found = by_text_.find(text); found != by_text_.end()) return last_ = found->second;
  size_t open = text.size();
  if (!is_offered(text)) {
    if (!text.ends_with(')')) return std::nullopt;
    open = text.find('(');
    while (open != std::string_view::npos && !is_offered(text.substr(0, open)))
      open = text.find('(', open + 1);
    if (open == std::string_view::npos) return std::nullopt;
  }
  return add_named(text, open);
}

Owner Layout::input(std::string_view text) {
  if (const std::optional<Owner> known = known_input(text)) return *known;
  const size_t archive = text.ends_with(')') ? text.find(".a(") : std::string_view::npos;
  return add_named(text, archive == std::string_view::npos ? text.size() : archive + 2);
}

Owner Layout::add_named(std::string_view text, size_t open) {
  last_ = open + 2 < text.size()
              ? add_input(text.substr(0, open), text.substr(open + 1, text.size() - open - 2))
              : add_input(text, {});
  texts_.back() = text;
  by_text_.emplace(text, last_);
  return last_;
}

void Layout::place(uint32_t section, uint64_t address, uint64_t size, Owner owner) {
  if (section == no_section || size == 0) return;
  const uint64_t offset = address - sections_[section].address;
  if (offset < sections_[section].size) spans_[section].push_back({offset, size, owner});
}

LinkMap Layout::finish() {
  LinkMap map{.inputs = std::move(inputs_)};
  size_t count = 0;
  for (const std::vector<Span>& spans : spans_) count += spans.size();
  map.pieces.reserve(count);
  for (uint32_t index = 0; index < sections_.size(); ++index) {
    const BinarySection& from = sections_[index];
    std::vector<Span>& spans = spans_[index];
    if (spans.empty()) spans.push_back({0, from.size, the_linker});
    // Of two at one offset, the later in the map has the bytes.
    if (!std::ranges::is_sorted(spans, {}, &Span::offset)) std::ranges::stable_sort(spans, {}, &Span::offset);
    LinkMap::Section section{.name = std::string(from.name),
                             .size = from.size,
                             .padding = from.size,
                             .kind = kind_of(from),
                             .load_address = from.load_address,
                             .content = from.content};
    for (size_t i = 0; i < spans.size(); ++i) {
      const Span& span = spans[i];
      const uint64_t size =
          std::min(span.size, (i + 1 < spans.size() ? spans[i + 1].offset : from.size) - span.offset);
      if (size == 0 || span.owner == nobody) continue;
      section.padding -= size;
      if (span.owner == the_linker) {
        section.linker += size;
      } else {
        map.pieces.push_back({span.owner, index, from.address + span.offset, size});
      }
    }
    map.sections.push_back(std::move(section));
  }
  return map;
}

}  // namespace actions
