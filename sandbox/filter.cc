#include "sandbox/filter.h"

#include <algorithm>

#include "base/glob.h"
#include "base/path.h"

namespace sandbox {

Visibility Filter::judge(std::string_view path, Visibility parent, bool is_folder, bool has_marker) const {
  path = base::below(root, path).value_or(path);
  const auto matches = [&](const std::string& pattern) { return base::path_matches(pattern, path); };
  if (std::ranges::find(holes, path) != holes.end()) return Visibility::Hidden;
  if (parent == Visibility::Included) return Visibility::Included;
  const bool hidden = parent == Visibility::Passage || has_marker ||
                      (hides_dot_names && base::basename(path).starts_with('.')) ||
                      std::ranges::any_of(exclude, matches);
  if (std::ranges::any_of(include, matches)) return Visibility::Included;
  if (!hidden) return Visibility::Shown;
  const auto leads_on = [&](const std::string& pattern) { return base::may_match_below(pattern, path); };
  return is_folder && std::ranges::any_of(include, leads_on) ? Visibility::Passage : Visibility::Hidden;
}

void Filter::describe(base::Writer& writer) const {
  writer.text(root).flag(hides_dot_names).text(marker).texts(exclude).texts(include).texts(holes);
}

}  // namespace sandbox
