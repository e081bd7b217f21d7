#include "actions/patch/program/hunks.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace actions {
namespace {

using Lines = std::vector<std::string_view>;

Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

// The index that the header gives. An empty side names the line before it.
ptrdiff_t stated_place(const Hunk& hunk) {
  return static_cast<ptrdiff_t>(hunk.old_start) - (hunk.before.empty() ? 0 : 1);
}

// The nearest place to `expected`, from `first` on, where the hunk's old lines stand.
std::optional<ptrdiff_t> locate(const Lines& lines, const Hunk& hunk, ptrdiff_t first, ptrdiff_t expected) {
  const ptrdiff_t last = std::ssize(lines) - std::ssize(hunk.before);
  const auto fits = [&](ptrdiff_t place) {
    return place >= first && place <= last &&
           std::equal(hunk.before.begin(), hunk.before.end(), lines.begin() + place);
  };
  const auto only = [&](ptrdiff_t place) { return fits(place) ? std::optional(place) : std::nullopt; };
  if (hunk.before.empty()) return only(expected);
  // Context that is short on one side was cut by the file's edge, and the hunk belongs at that edge.
  if (hunk.leading_context < hunk.trailing_context && hunk.old_start <= 1) return only(0);
  if (!hunk.after.empty() && !hunk.after.back().ends_with('\n')) return only(last);
  if (hunk.trailing_context == 0 && hunk.leading_context > 0) return only(last);

  expected = std::clamp(expected, first, std::max(first, last));
  for (ptrdiff_t distance = 0; expected - distance >= first || expected + distance <= last; ++distance) {
    if (fits(expected + distance)) return expected + distance;
    if (fits(expected - distance)) return expected - distance;
  }
  return std::nullopt;
}

Hunk reversed(Hunk hunk) {
  std::swap(hunk.before, hunk.after);
  std::swap(hunk.old_start, hunk.new_start);
  return hunk;
}

Hunk with_ending(Hunk hunk, std::string_view ending) {
  for (auto* side : {&hunk.before, &hunk.after}) {
    for (std::string& line : *side) {
      if (line.ends_with('\n')) line.replace(line.size() - (line.ends_with("\r\n") ? 2 : 1), 2, ending);
    }
  }
  return hunk;
}

[[noreturn]] void refuse_hunk(const Lines& lines, const Hunk& hunk, size_t number, const std::string& path) {
  const auto fits = [&](const Hunk& other) {
    return !other.before.empty() && locate(lines, other, 0, stated_place(other));
  };
  const std::string fault =
      fmt::format("does not apply: hunk {} (line {} of the patch) does not match '{}' at line {}", number,
                  hunk.patch_line, path, hunk.old_start);
  if (fits(reversed(hunk)))
    refuse_patch(fault + "; it looks already applied",
                 "if this version has the change, take it out of `patches`");
  if (fits(with_ending(hunk, "\r\n")) || fits(with_ending(hunk, "\n")))
    refuse_patch(fault + "; only the line endings differ",
                 "save the patch with the line endings of that file");
  refuse_patch(fault, "make the patch again from this version of the source; its context must match exactly");
}

}  // namespace

std::string apply_hunks(std::string_view text, const FileDiff& diff, const std::string& path) {
  // An editor may have put a BOM on the file since the patch was made.
  const auto has_bom = [](std::string_view line) { return base::without_bom(line).size() < line.size(); };
  const bool knows_bom = !diff.hunks.empty() && std::ranges::any_of(diff.hunks.front().before, has_bom);
  std::string result(text.substr(0, knows_bom ? 0 : text.size() - base::without_bom(text).size()));
  const Lines lines = lines_of(text.substr(result.size()));
  const bool has_returns = !lines.empty() && lines.front().ends_with("\r\n");
  const bool restore_returns = diff.lost_returns && has_returns;
  ptrdiff_t done = 0;
  ptrdiff_t drift = 0;
  const auto copy_until = [&](ptrdiff_t end) {
    for (; done < end; ++done) result += lines[done];
  };
  for (size_t index = 0; index < diff.hunks.size(); ++index) {
    Hunk hunk = restore_returns ? with_ending(diff.hunks[index], "\r\n") : diff.hunks[index];
    std::optional<ptrdiff_t> place = locate(lines, hunk, done, stated_place(hunk) + drift);
    // Version control may have taken the returns out of the patch.
    if (!place && has_returns) {
      hunk = with_ending(std::move(hunk), "\r\n");
      place = locate(lines, hunk, done, stated_place(hunk) + drift);
    }
    if (!place) refuse_hunk(lines, hunk, index + 1, path);
    drift = *place - stated_place(hunk);
    copy_until(*place);
    for (const std::string& line : hunk.after) result += line;
    done += std::ssize(hunk.before);
  }
  copy_until(std::ssize(lines));
  return result;
}

}  // namespace actions
