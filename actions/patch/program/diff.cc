#include "actions/patch/program/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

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

// A name in C's quotes, as git writes an unusual one.
std::string pop_quoted(std::string_view& text) {
  constexpr std::string_view letters = "abtnvfr";  // of the codes from 7 on
  std::string name;
  text.remove_prefix(1);
  while (!text.empty() && !skip(text, "\"")) {
    const bool escaped = text.size() > 1 && skip(text, "\\");
    std::string_view digits = text.substr(0, 3);
    if (size_t code = 0; escaped && digits.size() == 3 && pop_number(digits, code, 8) && digits.empty()) {
      name += static_cast<char>(code);
      text.remove_prefix(3);
      continue;
    }
    const size_t letter = escaped ? letters.find(text.front()) : npos;
    name += letter == npos ? text.front() : static_cast<char>('\a' + letter);
    text.remove_prefix(1);
  }
  return name;
}

// A tab parts a name from its time, unless an editor made spaces of it.
std::string name_in(std::string_view text) {
  if (text.starts_with('"')) return pop_quoted(text);
  text = text.substr(0, text.find(base::contains(text, "\t") ? "\t" : "  "));
  return text == "/dev/null" ? "" : std::string(text);
}

// `diff -N` gives a file that does not exist the time 0, in the local zone.
bool has_time_zero(std::string_view header) {
  return base::contains(header, "\t1970-01-01 ") || base::contains(header, "\t1969-12-31 ");
}

class Parser {
 public:
  explicit Parser(std::string_view text) {
    while (!text.empty()) {
      lines_.push_back(text.substr(0, text.find('\n')));
      text.remove_prefix(std::min(lines_.back().size() + 1, text.size()));
    }
  }

  std::vector<FileDiff> parse() {
    std::vector<FileDiff> diffs;
    bool opens_commit = true;
    while (at_ < lines_.size()) {
      if (line().starts_with("diff --git ") || (at_names() && line(2).starts_with("@@ "))) {
        diffs.push_back(file_diff());
        diffs.back().opens_commit = std::exchange(opens_commit, false);
        continue;
      }
      refuse_if_binary();
      if (line().starts_with("@@ -")) malformed("a hunk has no file names above it");
      opens_commit = opens_commit || line().starts_with("From ");
      ++at_;
    }
    if (diffs.empty()) refuse_patch("holds no unified diff", "make it with `git diff` or `diff -ruN`");
    return diffs;
  }

 private:
  // Without a carriage return, and empty past the end.
  std::string_view line(size_t ahead = 0) const {
    std::string_view text = at_ + ahead < lines_.size() ? lines_[at_ + ahead] : "";
    return base::pop_line(text);
  }

  bool at_names() const { return line().starts_with("--- ") && line(1).starts_with("+++ "); }

  [[noreturn]] void malformed(const std::string& fault) const {
    refuse_patch(fmt::format("is malformed at line {}: {}", std::min(at_ + 1, lines_.size()), fault),
                 remake_help);
  }

  void refuse_if_binary() const {
    if (line() != "GIT binary patch" && !(line().starts_with("Binary files ") && line().ends_with(" differ")))
      return;
    refuse_patch(fmt::format("changes a binary file, at line {}", at_ + 1),
                 "Tenon patches only text; leave that file out, and keep it in your package");
  }

  FileDiff file_diff() {
    FileDiff diff{.lost_returns = lines_[at_].ends_with('\r')};
    if (line().starts_with("diff --git ")) git_header(diff);
    refuse_if_binary();
    if (!at_names()) {
      if (diff.change == Change::Edit && !diff.new_mode) malformed("a diff has no hunks");
      return diff;
    }
    const std::string_view old_header = line().substr(4);
    const std::string_view new_header = line(1).substr(4);
    at_ += 2;
    while (line().starts_with("@@ ")) diff.hunks.push_back(hunk(diff.lost_returns));
    if (diff.hunks.empty()) malformed("a diff has no hunks");
    if (diff.change != Change::Edit) return diff;

    diff.old_name = name_in(old_header);
    diff.new_name = name_in(new_header);
    const Hunk& first = diff.hunks.front();
    if (diff.old_name.empty() && diff.new_name.empty()) malformed("a diff names no file");
    if (diff.old_name.empty() || (has_time_zero(old_header) && first.old_start == 0))
      diff.change = Change::Create;
    if (diff.new_name.empty() || (has_time_zero(new_header) && first.new_start == 0))
      diff.change = Change::Delete;
    return diff;
  }

  // Names may hold spaces, but unless a later line gives them they differ only in their prefixes.
  static void git_names(std::string_view text, FileDiff& diff) {
    if (text.starts_with('"')) {
      diff.old_name = pop_quoted(text);
      skip(text, " ");
      diff.new_name = name_in(text);
      return;
    }
    const auto tail = [](std::string_view name) { return name.substr(name.find('/') + 1); };
    for (size_t space = text.find(' '); space != npos; space = text.find(' ', space + 1)) {
      diff.old_name = text.substr(0, space);
      diff.new_name = text.substr(space + 1);
      if (tail(diff.old_name) == tail(diff.new_name)) return;
    }
  }

  void git_header(FileDiff& diff) {
    git_names(line().substr(std::string_view("diff --git ").size()), diff);
    for (++at_;; ++at_) {
      std::string_view text = line();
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
      } else if (skip(text, "rename from ") || skip(text, "copy from ")) {
        diff.change = line().starts_with("copy") ? Change::Copy : Change::Rename;
        diff.old_name = name_in(text);
      } else if (skip(text, "rename to ") || skip(text, "copy to ")) {
        diff.new_name = name_in(text);
      } else if (skip(text, "index ")) {
        if (const size_t space = text.find(' '); space != npos) diff.old_mode = mode(text.substr(space + 1));
      } else if (!text.starts_with("similarity index ") && !text.starts_with("dissimilarity index ")) {
        break;
      }
    }
    if (diff.old_name.empty() || diff.new_name.empty()) malformed("a diff names no file");
  }

  FileMode mode(std::string_view text) const {
    size_t bits = 0;
    if (!pop_number(text, bits, 8)) malformed("a mode is no octal number");
    if (bits == 0120000) return FileMode::Link;
    if (bits == 0160000) {
      refuse_patch(fmt::format("moves a submodule, at line {}", at_ + 1),
                   "patch the submodule's files instead");
    }
    return (bits & 0100) != 0 ? FileMode::Executable : FileMode::Plain;
  }

  Hunk hunk(bool drop_returns) {
    Hunk hunk{.patch_line = at_ + 1};
    size_t old_count = 0;
    size_t new_count = 0;
    std::string_view header = line();
    if (!skip(header, "@@ -") || !pop_range(header, hunk.old_start, old_count) || !skip(header, " +") ||
        !pop_range(header, hunk.new_start, new_count) || !skip(header, " @@")) {
      malformed("a hunk's header is not \"@@ -START,COUNT +START,COUNT @@\"");
    }
    bool has_changed = false;
    for (++at_; hunk.before.size() < old_count || hunk.after.size() < new_count;) {
      // Editors and mailers strip the space from an empty line of context.
      const bool is_blank = line().empty();
      const char sign = is_blank ? ' ' : line().front();
      if (at_ == lines_.size() || (sign != ' ' && sign != '-' && sign != '+'))
        malformed("a hunk has fewer lines than its header says");
      std::string text((drop_returns ? line() : lines_[at_]).substr(is_blank ? 0 : 1));
      ++at_;
      if (line().starts_with('\\')) {  // "\ No newline at end of file", in any language
        ++at_;
      } else {
        text += '\n';
      }
      if (sign != '+') hunk.before.push_back(text);
      if (sign != '-') hunk.after.push_back(text);
      has_changed = has_changed || sign != ' ';
      if (!has_changed) ++hunk.leading_context;
      hunk.trailing_context = sign == ' ' ? hunk.trailing_context + 1 : 0;
    }
    // Dashes also open the next diff, and a mail's signature.
    const bool goes_on = line().starts_with('+') || (line().starts_with('-') && !line().starts_with("--"));
    if (hunk.before.size() > old_count || hunk.after.size() > new_count || goes_on)
      malformed("a hunk has more lines than its header says");
    return hunk;
  }

  std::vector<std::string_view> lines_;
  size_t at_ = 0;
};

}  // namespace

std::vector<FileDiff> parse_patch(std::string_view text) { return Parser(base::without_bom(text)).parse(); }

void refuse_patch(const std::string& fault, const std::string& help) {
  throw base::Error("PKG0014", fault, help);
}

}  // namespace actions
