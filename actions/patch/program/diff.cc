#include "actions/patch/program/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <tuple>
#include <utility>

#include "actions/patch/program/header_names.h"
#include "base/diagnostic.h"
#include "base/text.h"

namespace actions {
namespace {

using Change = FileDiff::Change;

constexpr size_t npos = std::string_view::npos;
constexpr const char* remake_help =
    "make it again with `git diff` or `diff -ruN`, and do not edit it by hand";

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool pop_number(std::string_view& text, size_t& number, int radix = 10) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, radix);
  text.remove_prefix(end - text.data());
  return error == std::errc();
}

// "START,COUNT", where a count of 1 may be left out.
bool pop_range(std::string_view& text, size_t& start, size_t& count) {
  count = 1;
  return pop_number(text, start) && start < (size_t{1} << 40) &&
         (!skip(text, ",") || pop_number(text, count));
}

// As "3,4c3", in a diff without context.
bool is_ed_command(std::string_view text) {
  size_t number = 0;
  return pop_range(text, number, number) && (skip(text, "a") || skip(text, "c") || skip(text, "d")) &&
         pop_range(text, number, number) && text.empty();
}

// A place in a patch, at the start of a line.
struct Cursor {
  std::string_view rest;
  size_t number = 1;

  bool at_end() const { return rest.empty(); }
  // With any carriage return.
  std::string_view raw() const { return rest.substr(0, rest.find('\n')); }
  std::string_view line() const { return raw().substr(0, raw().size() - (raw().ends_with('\r') ? 1 : 0)); }
  Cursor next() const { return {rest.substr(std::min(raw().size() + 1, rest.size())), number + 1}; }

  // Editors and mailers put blank lines between those of a header.
  Cursor past_blanks() const {
    Cursor at = *this;
    while (!at.at_end() && base::trimmed(at.line()).empty()) at = at.next();
    return at;
  }
};

// The lines "--- OLD" and "+++ NEW".
struct NameLines {
  HeaderName old_file;
  HeaderName new_file;
  Cursor after;
};

std::optional<NameLines> name_lines_at(const Cursor& first) {
  if (!first.line().starts_with("--- ")) return std::nullopt;
  const Cursor second = first.next().past_blanks();
  if (!second.line().starts_with("+++ ")) return std::nullopt;
  return NameLines{header_name(first.line().substr(4)), header_name(second.line().substr(4)), second.next()};
}

// A git header without hunks may be followed by a plain diff of another file.
bool belong_together(const FileDiff& diff, const NameLines& names) {
  const auto same = [](std::string_view in_header, std::string_view name) {
    return name.empty() || name == in_header || without_prefix(name) == in_header ||
           without_prefix(name) == without_prefix(in_header);
  };
  const bool stands_alone = diff.change != Change::Edit || diff.new_mode;
  return !stands_alone ||
         same(diff.new_name, names.new_file.name.empty() ? names.old_file.name : names.new_file.name);
}

class Parser {
 public:
  explicit Parser(std::string_view text) : at_{text} {}

  std::vector<FileDiff> parse() {
    std::vector<FileDiff> diffs;
    bool opens_commit = true;
    bool in_message = false;
    while (!at_.at_end()) {
      const std::optional<NameLines> names = name_lines_at(at_);
      if (at_.line().starts_with("diff --git ") ||
          (names && names->after.past_blanks().line().starts_with("@@ "))) {
        diffs.push_back(file_diff());
        diffs.back().opens_commit = std::exchange(opens_commit, false);
        in_message = false;
        continue;
      }
      // A commit's message, which may say anything, reaches from the subject to git's first diff.
      if (at_.line().starts_with("Subject: ")) in_message = base::contains(at_.rest, "\ndiff --git ");
      if (at_.line().starts_with("diff -")) in_message = false;
      if (!in_message) {
        refuse_other_diffs();
        if (at_.line().starts_with("@@ -")) malformed("a hunk has no file names above it");
      }
      opens_commit = opens_commit || at_.line().starts_with("From ") || at_.line().starts_with("commit ");
      at_ = at_.next();
    }
    if (diffs.empty()) refuse_patch("holds no unified diff", "make it with `git diff` or `diff -ruN`");
    return diffs;
  }

 private:
  [[noreturn]] void malformed(const std::string& fault) const {
    refuse_patch(fmt::format("is malformed at line {}: {}", at_.number - (at_.at_end() ? 1 : 0), fault),
                 remake_help);
  }

  void refuse_other_diffs() const {
    const std::string_view line = at_.line();
    if (line == "GIT binary patch" || (line.starts_with("Binary files ") && line.ends_with(" differ"))) {
      refuse_patch(fmt::format("changes a binary file, at line {}", at_.number),
                   "Tenon patches only text; leave that file out, and keep it in your package");
    }
    const std::string_view next = at_.next().line();
    if (line.starts_with("@@@ -") ||
        (line.starts_with("***************") && next.starts_with("*** ") && next.ends_with(" ****")) ||
        (is_ed_command(line) && (next.starts_with('<') || next.starts_with('>')))) {
      refuse_patch(fmt::format("has a diff that is no unified diff, at line {}", at_.number), remake_help);
    }
  }

  FileDiff file_diff() {
    FileDiff diff{.is_from_git = at_.line().starts_with("diff --git "),
                  .lost_returns = at_.raw().ends_with('\r')};
    if (diff.is_from_git) git_header(diff);
    refuse_other_diffs();
    const std::optional<NameLines> names = name_lines_at(at_);
    if (!names || !belong_together(diff, *names)) {
      if (diff.change == Change::Edit && !diff.new_mode) malformed("a diff has no hunks");
      return diff;
    }
    for (at_ = names->after; at_.past_blanks().line().starts_with("@@ ");) {
      at_ = at_.past_blanks();
      diff.hunks.push_back(hunk(diff.lost_returns));
    }
    if (diff.hunks.empty()) malformed("a diff has no hunks");
    if (diff.change == Change::Edit) take_names(*names, diff);
    return diff;
  }

  void take_names(const NameLines& names, FileDiff& diff) const {
    const auto& [old_file, new_file, after] = names;
    if (old_file.name.empty() && new_file.name.empty()) malformed("a diff names no file");
    if (!old_file.name.empty()) diff.old_name = old_file.name;
    if (!new_file.name.empty()) diff.new_name = new_file.name;
    const Hunk& first = diff.hunks.front();
    if (old_file.name.empty() || (old_file.has_time_zero && first.old_start == 0))
      diff.change = Change::Create;
    if (new_file.name.empty() || (new_file.has_time_zero && first.new_start == 0))
      diff.change = Change::Delete;
  }

  void git_header(FileDiff& diff) {
    std::tie(diff.old_name, diff.new_name) =
        git_names(at_.line().substr(std::string_view("diff --git ").size()));
    for (at_ = at_.next().past_blanks(); git_header_line(at_.line(), diff);) at_ = at_.next().past_blanks();
    if (diff.old_name.empty() || diff.new_name.empty()) malformed("a diff names no file");
  }

  bool git_header_line(std::string_view text, FileDiff& diff) const {
    if (skip(text, "old mode ")) {
      diff.old_mode = mode(text);
    } else if (skip(text, "new mode ")) {
      diff.new_mode = mode(text);
    } else if (skip(text, "new file mode ")) {
      diff.change = Change::Create;
      diff.new_mode = mode(text);
    } else if (skip(text, "deleted file mode ")) {
      diff.change = Change::Delete;
      diff.old_mode = mode(text);
    } else if (skip(text, "rename from ")) {
      diff.change = Change::Rename;
      diff.old_name = whole_name(text);
    } else if (skip(text, "copy from ")) {
      diff.change = Change::Copy;
      diff.old_name = whole_name(text);
    } else if (skip(text, "rename to ") || skip(text, "copy to ")) {
      diff.new_name = whole_name(text);
    } else if (skip(text, "index ")) {
      const std::string_view rest = base::trimmed(text);
      if (const size_t space = rest.find(' '); space != npos) diff.old_mode = mode(rest.substr(space + 1));
    } else if (skip(text, "dissimilarity index ")) {
      diff.is_rewrite = true;
    } else {
      return text.starts_with("similarity index ");
    }
    return true;
  }

  FileMode mode(std::string_view text) const {
    size_t bits = 0;
    if (!pop_number(text, bits, 8)) malformed("a mode is no octal number");
    if (bits == 0120000) return FileMode::Link;
    if (bits == 0160000) {
      refuse_patch(fmt::format("moves a submodule, at line {}", at_.number),
                   "patch the submodule's files instead");
    }
    return (bits & 0100) != 0 ? FileMode::Executable : FileMode::Plain;
  }

  Hunk hunk(bool drop_returns) {
    Hunk hunk{.patch_line = at_.number};
    size_t old_left = 0;
    size_t new_left = 0;
    std::string_view header = at_.line();
    if (!skip(header, "@@ -") || !pop_range(header, hunk.old_start, old_left) || !skip(header, " +") ||
        !pop_range(header, hunk.new_start, new_left) || !skip(header, " @@")) {
      malformed("a hunk's header is not \"@@ -START,COUNT +START,COUNT @@\"");
    }
    bool has_changed = false;
    for (at_ = at_.next(); old_left > 0 || new_left > 0;) {
      // Editors and mailers strip the space from a line of context that is empty or starts with a tab.
      const bool lost_sign = at_.line().empty() || at_.line().starts_with('\t');
      const char sign = lost_sign ? ' ' : at_.line().front();
      if (at_.at_end() || (sign != ' ' && sign != '-' && sign != '+'))
        malformed("a hunk has fewer lines than its header says");
      std::string text((drop_returns ? at_.line() : at_.raw()).substr(lost_sign ? 0 : 1));
      at_ = at_.next();
      if (at_.line().starts_with('\\')) {  // "\ No newline at end of file", in any language
        at_ = at_.next();
      } else {
        text += '\n';
      }
      if (sign != '+') add_line(text, hunk.before, old_left);
      if (sign != '-') add_line(text, hunk.after, new_left);
      has_changed = has_changed || sign != ' ';
      if (!has_changed) ++hunk.leading_context;
      hunk.trailing_context = sign == ' ' ? hunk.trailing_context + 1 : 0;
    }
    if (!has_changed) malformed("a hunk changes nothing");
    Cursor after = at_;
    while (after.line().starts_with(' ')) after = after.next();
    // Dashes also open the next diff, and a mail's signature.
    if (after.line().starts_with('+') || (after.line().starts_with('-') && !after.line().starts_with("--")))
      malformed("a hunk has more lines than its header says");
    return hunk;
  }

  void add_line(const std::string& line, std::string& side, size_t& left) const {
    if (left-- == 0) malformed("a hunk has more lines than its header says");
    if (!side.empty() && !side.ends_with('\n')) malformed("a hunk goes on after the file's end");
    side += line;
  }

  Cursor at_;
};

}  // namespace

std::vector<FileDiff> parse_patch(std::string_view text) { return Parser(base::without_bom(text)).parse(); }

void refuse_patch(const std::string& fault, const std::string& help) {
  throw base::Error("PKG0014", fault, help);
}

}  // namespace actions
