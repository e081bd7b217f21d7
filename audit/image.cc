#include "audit/image.h"

#include <algorithm>

namespace audit {

bool narrow_to_image(std::string_view image, std::vector<LoadedSection> loaded, Audit& audit) {
  std::ranges::sort(loaded, {}, &LoadedSection::load_address);
  // A header may come first.
  const size_t start = loaded.empty() ? std::string_view::npos : image.find(loaded.front().content);
  if (start == std::string_view::npos) return false;
  std::vector<std::optional<Index>> places(audit.sections.size());
  std::vector<Section> sections;
  uint64_t end = 0;
  uint64_t rest = image.size();
  for (const LoadedSection& each : loaded) {
    const uint64_t at = start + (each.load_address - loaded.front().load_address);
    if (at < end || at > image.size() || !image.substr(at).starts_with(each.content)) return false;
    end = at + each.content.size();
    rest -= each.content.size();
    places[each.section] = sections.size();
    sections.push_back(audit.sections[each.section]);
  }
  if (rest > 0) sections.push_back({"(between sections)", rest, 0, rest, Section::Kind::Data});
  audit.sections = std::move(sections);
  for (Object& object : audit.objects) {
    std::erase_if(object.shares, [&](const Share& share) { return !places[share.section]; });
    object.bytes = 0;
    for (Share& share : object.shares) {
      share.section = *places[share.section];
      object.bytes += share.bytes;
    }
  }
  return true;
}

}  // namespace audit
