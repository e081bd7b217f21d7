#include "actions/coverage/html.h"

#include <fmt/core.h>

namespace actions {
namespace {

constexpr std::string_view head = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; --hit: #2da44e26; --partly: #d4a72c40; --missed: #ff414133; --rule: #8884 }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.5rem }
h2 { font-size: 1.05rem; margin: 2.5rem 0 .5rem; overflow-wrap: anywhere }
h2 a { float: right; font-weight: normal }
table { border-collapse: collapse; width: 100% }
td, th { padding: 0 .6rem; text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.files :is(td, th) { padding: .3rem .6rem; border-bottom: 1px solid var(--rule) }
.files :is(td, th):first-child { text-align: left; white-space: normal; overflow-wrap: anywhere }
.files tfoot { font-weight: bold }
.files b { display: inline-block; width: 3.2em }
section { content-visibility: auto; contain-intrinsic-size: auto 40rem }
.source { font: 13px/1.5 ui-monospace, monospace; border: 1px solid var(--rule) }
.source td { vertical-align: top }
.source th { border-bottom: 1px solid var(--rule) }
.source td:first-child { opacity: .6 }
.source td:not(:last-child) { user-select: none }
.source :is(td, th):last-child { width: 100%; text-align: left; white-space: pre-wrap; overflow-wrap: anywhere;
  tab-size: 4; border-left: 1px solid var(--rule) }
.hit { background: var(--hit) }
.partly { background: var(--partly) }
.missed { background: var(--missed) }
p span { padding: .1rem .5rem; border-radius: .2rem }
</style>
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    if (c == '&') {
      html += "&amp;";
    } else if (c == '<') {
      html += "&lt;";
    } else if (c == '>') {
      html += "&gt;";
    } else {
      html += c == '\0' || c == '\r' ? ' ' : c;
    }
  }
  return html;
}

std::string cell(const Tally& tally) {
  if (tally.all == 0) return "<td>&ndash;";
  return fmt::format("<td>{} of {} <b>{}%</b>", tally.hit, tally.all, tally.percent());
}

std::string cells(const Totals& totals) {
  return cell(totals.lines) + cell(totals.functions) + cell(totals.branches);
}

std::string row(uint32_t number, std::string_view text, const FileCoverage& file) {
  Tally branches;
  std::string counts;
  for (auto at = file.branches.lower_bound({.line = number});
       at != file.branches.end() && at->first.line == number; ++at) {
    branches.add(at->second);
    counts += fmt::format("{}{}", counts.empty() ? "" : ", ", at->second);
  }
  const auto line = file.lines.find(number);
  const bool is_code = line != file.lines.end();
  const char* style = !is_code                      ? ""
                      : line->second == 0           ? " class=missed"
                      : branches.hit < branches.all ? " class=partly"
                                                    : " class=hit";
  return fmt::format(
      "<tr{}><td>{}<td>{}{}<td>{}</tr>\n", style, number, is_code ? std::to_string(line->second) : "",
      branches.all == 0 ? "<td>"
                        : fmt::format("<td title=\"taken: {}\">{}/{}", counts, branches.hit, branches.all),
      escaped(text));
}

std::string listing(const FileCoverage& file, std::string_view source) {
  std::string html = "<table class=source><tr><th>line<th>runs<th>branches<th>source</tr>\n";
  source = base::without_bom(source);
  for (uint32_t number = 1; !source.empty(); ++number) html += row(number, base::pop_line(source), file);
  return html + "</table>\n";
}

}  // namespace

std::string write_html(const Coverage& coverage, const std::string& title, const ReadSource& read_source) {
  std::string rows;
  std::string sections;
  size_t index = 0;
  for (const auto& [path, file] : coverage) {
    Totals totals;
    totals.add(file);
    rows += fmt::format("<tr><td><a href=\"#file{}\">{}</a>{}</tr>\n", ++index, escaped(path), cells(totals));
    const std::optional<std::string> source = read_source(path);
    sections +=
        fmt::format("<section id=file{}><h2><a href=\"#top\">top</a>{}</h2>\n{}</section>\n", index,
                    escaped(path), source ? listing(file, *source) : "<p>The source was not found.</p>");
  }
  return fmt::format(
      "{0}<title>Coverage of {1}</title>\n<h1>Coverage of {1}</h1>\n"
      "<table class=files><thead><tr><th>file<th>lines<th>functions<th>branches</thead>\n"
      "<tbody>\n{2}</tbody><tfoot><tr><td>all files{3}</tfoot></table>\n"
      "<p><span class=hit>ran</span> <span class=partly>ran, but not every branch was taken</span> "
      "<span class=missed>never ran</span></p>\n{4}</html>\n",
      head, escaped(title), rows, cells(totals_of(coverage)), sections);
}

}  // namespace actions
