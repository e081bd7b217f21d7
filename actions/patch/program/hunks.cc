#include "actions/patch/program/hunks.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace actions {
namespace {

// The start of a line, or the end of the text. Lines count from 0.
struct Place {
  ptrdiff_t line = 0;
  size_t offset = 0;
};

// Walks the lines of a text without listing them, since it may have gigabytes.
class Lines {
 public:
  explicit Lines(std::string_view text) : text_(text) {}

  // These return false at the text's edge.
  bool forward(Place& place) const {
    if (place.offset == text_.size()) return false;
    place = {place.line + 1, std::min(text_.find('\n', place.offset), text_.size() - 1) + 1};
    return true;
  }

  bool back(Place& place) const {
    if (place.offset == 0) return false;
    place = {place.line - 1, text_.substr(0, place.offset - 1).rfind('\n') + 1};
    return true;
  }

  // As near to the line as the text goes.
  Place seek(Place from, ptrdiff_t line) const {
    while (from.line < line && forward(from)) {
    }
    while (from.line > line && back(from)) {
    }
    return from;
  }

 private:
  std::string_view text_;
};

// The line that the header gives. An empty side names the line before it.
ptrdiff_t stated_line(const Hunk& hunk) {
  return static_cast<ptrdiff_t>(hunk.old_start) - (hunk.before.empty() ? 0 : 1);
}

bool lacks_ending(std::string_view lines) { return !lines.empty() && !lines.ends_with('\n'); }

Hunk reversed(Hunk hunk) {
  std::swap(hunk.before, hunk.after);
  std::swap(hunk.old_start, hunk.new_start);
  return hunk;
}

Hunk with_ending(Hunk hunk, std::string_view ending) {
  for (std::string* side : {&hunk.before, &hunk.after})
    *side = base::replace_all(base::replace_all(*side, "\r\n", "\n"), "\n", ending);
  return hunk;
}

class Placer {
 public:
  explicit Placer(std::string_view text) : text_(text), lines_(text) {}

  // The nearest place where the hunk's old lines stand. As in GNU patch, that is measured from where the hunk
  // before it leads one to expect, and hunks that stand in order stay so.
  std::optional<Place> locate(const Hunk& hunk) const {
    const ptrdiff_t expected = stated_line(hunk) + drift_;
    const Place start = lines_.seek(last_, expected);
    if (hunk.before.empty())
      return start.line == expected && fits(hunk, start) ? std::optional(start) : std::nullopt;
    const bool is_in_order = stated_line(hunk) >= last_.line - drift_;
    return nearest(hunk, start, is_in_order ? last_.offset : 0);
  }

  // The edit leaves the context out, which the next hunk may share.
  void add(const Hunk& hunk, const Place& place) {
    const Lines before(hunk.before);
    const size_t head = before.seek({}, static_cast<ptrdiff_t>(hunk.leading_context)).offset;
    const size_t tail =
        hunk.before.size() -
        before.seek({0, hunk.before.size()}, -static_cast<ptrdiff_t>(hunk.trailing_context)).offset;
    Edit edit{.start = place.offset + head,
              .end = place.offset + hunk.before.size() - tail,
              .text = hunk.after.substr(head, hunk.after.size() - head - tail)};
    const auto later = std::ranges::upper_bound(edits_, edit.start, {}, &Edit::end);
    edits_.insert(later, std::move(edit));
    drift_ = place.line - stated_line(hunk);
    last_ = place;
  }

  std::vector<Edit> take_edits() { return std::move(edits_); }

 private:
  std::optional<Place> nearest(const Hunk& hunk, const Place& start, size_t first) const {
    Place above = start;
    Place below = start;
    for (bool goes_down = true, goes_up = true; goes_down || goes_up;) {
      if (goes_down && below.offset >= first && fits(hunk, below)) return below;
      if (goes_up && above.offset >= first && fits(hunk, above)) return above;
      goes_down = goes_down && lines_.forward(below);
      goes_up = goes_up && above.offset > first && lines_.back(above);
    }
    return std::nullopt;
  }

  bool fits(const Hunk& hunk, const Place& place) const {
    if (!text_.substr(place.offset).starts_with(hunk.before) || lacks_ending(text_.substr(0, place.offset)))
      return false;
    const size_t end = place.offset + hunk.before.size();
    // Context that is short on one side was cut by the file's edge, and the hunk belongs at that edge.
    const bool at_start = hunk.leading_context < hunk.trailing_context && hunk.old_start <= 1;
    const bool at_end = lacks_ending(hunk.before) || lacks_ending(hunk.after) ||
                        (hunk.trailing_context == 0 && hunk.leading_context > 0);
    if ((at_start && place.offset != 0) || (at_end && end != text_.size())) return false;
    const auto next = std::ranges::upper_bound(edits_, place.offset, {}, &Edit::end);
    return next == edits_.end() || next->start >= end;
  }

  std::string_view text_;
  Lines lines_;
  Place last_;
  ptrdiff_t drift_ = 0;
  std::vector<Edit> edits_;
};

[[noreturn]] void refuse_hunk(std::string_view text, const Hunk& hunk, size_t number,
                              const std::string& path) {
  const auto fits = [&](const Hunk& other) { return !other.before.empty() && Placer(text).locate(other); };
  const std::string fault =
      fmt::format("does not apply: hunk {} (line {} of the patch) does not match '{}' at line {}", number,
                  hunk.patch_line, path, hunk.old_start);
  if (!hunk.before.empty() && fits(reversed(hunk)))
    refuse_patch(fault + "; it looks already applied",
                 "if this version has the change, take it out of `patches`");
  if (fits(with_ending(hunk, "\r\n")) || fits(with_ending(hunk, "\n")))
    refuse_patch(fault + "; only the line endings differ",
                 "save the patch with the line endings of that file");
  refuse_patch(fault, "make the patch again from this version of the source; its context must match exactly");
}

}  // namespace

std::vector<Edit> place_hunks(std::string_view text, const FileDiff& diff, const std::string& path) {
  if (diff.hunks.empty()) return {};
  // An editor may have put a BOM on the file since the patch was made.
  const auto bom_size = [](std::string_view lines) { return lines.size() - base::without_bom(lines).size(); };
  const size_t kept = bom_size(diff.hunks.front().before) > 0 ? 0 : bom_size(text);
  text.remove_prefix(kept);
  const bool has_returns = text.substr(0, text.find('\n') + 1).ends_with("\r\n");
  const bool restore_returns = diff.lost_returns && has_returns;
  Placer placer(text);
  for (size_t index = 0; index < diff.hunks.size(); ++index) {
    Hunk hunk = restore_returns ? with_ending(diff.hunks[index], "\r\n") : diff.hunks[index];
    std::optional<Place> place = placer.locate(hunk);
    // Version control may have taken the returns out of the patch.
    if (!place && has_returns) {
      hunk = with_ending(std::move(hunk), "\r\n");
      place = placer.locate(hunk);
    }
    if (!place) refuse_hunk(text, hunk, index + 1, path);
    placer.add(hunk, *place);
  }
  std::vector<Edit> edits = placer.take_edits();
  for (Edit& edit : edits) {
    edit.start += kept;
    edit.end += kept;
  }
  return edits;
}

}  // namespace actions
