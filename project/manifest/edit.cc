#include "project/manifest/edit.h"

#include <fmt/core.h>

#include <algorithm>

#include "project/manifest/document.h"

namespace project {
namespace {

// A [header] or a key with its value, from the start of its first line to the end of its last.
struct Statement {
  size_t begin = 0;
  size_t end = 0;
  bool is_header = false;
  KeyPath path;        // from the top of the document
  size_t section = 0;  // how much of the path the header above gives
  std::string_view indent;
  std::vector<std::string_view> comments;
};

KeyPath parse_key(std::string_view key) {
  KeyPath path;
  for (Value value = parse_document(std::string(key) + " = 0", "").values().at(0);;
       value = Value(value.table().values().at(0))) {
    path.push_back(value.key().value);
    if (!value.is_table()) return path;
  }
}

std::vector<Statement> statements_of(std::string_view text) {
  std::vector<Statement> statements;
  KeyPath section;
  for (size_t at = text.size() - base::without_bom(text).size(); at < text.size();) {
    Statement statement{.begin = at};
    const size_t start = std::min(text.find_first_not_of(" \t", at), text.size());
    statement.indent = text.substr(at, start - at);
    size_t key_end = 0;
    int depth = 0;
    for (at = start; at < text.size() && (depth > 0 || text[at] != '\n');) {
      const char c = text[at];
      if (key_end == 0 && (c == '=' || c == ']')) key_end = at;
      depth += static_cast<int>(c == '[' || c == '{') - static_cast<int>(c == ']' || c == '}');
      if (c == '#') statement.comments.push_back(text.substr(at, text.find_first_of("\r\n", at) - at));
      at += c == '#'                ? statement.comments.back().size()
            : c == '"' || c == '\'' ? string_length(text.substr(at))
                                    : 1;
    }
    statement.end = at = std::min(at + 1, text.size());
    if (key_end == 0) continue;
    statement.is_header = text[start] == '[';
    const size_t key_start = text.find_first_not_of('[', start);
    const KeyPath key = parse_key(text.substr(key_start, key_end - key_start));
    statement.path = statement.is_header ? (section = key) : section;
    statement.section = section.size();
    if (!statement.is_header) base::append(statement.path, key);
    statements.push_back(std::move(statement));
  }
  return statements;
}

bool starts_with(const KeyPath& path, const KeyPath& prefix) {
  return std::ranges::mismatch(prefix, path).in1 == prefix.end();
}

void refuse_inline(const std::vector<Statement>& statements, const KeyPath& table) {
  for (const Statement& statement : statements) {
    if (statement.is_header || !starts_with(table, statement.path)) continue;
    throw base::Error("PKG0002",
                      fmt::format("`{}` is an inline table", base::join_words(statement.path, ".")),
                      fmt::format("edit it by hand, or write it as [{}] with a line for each entry",
                                  base::join_words(table, ".")));
  }
}

std::string line_ending(std::string_view text) { return base::contains(text, "\r\n") ? "\r\n" : "\n"; }

}  // namespace

std::string with_entry(std::string_view text, const KeyPath& table, const std::string& name,
                       const std::string& value) {
  const std::vector<Statement> statements = statements_of(text);
  refuse_inline(statements, table);
  const std::string ending = line_ending(text);
  const auto last = std::find_if(statements.rbegin(), statements.rend(), [&](const Statement& statement) {
    return starts_with(statement.path, table) && statement.section <= table.size();
  });
  const bool is_new = last == statements.rend();
  const size_t at = is_new ? text.size() : last->end;
  std::string edited(text.substr(0, at));
  if (!edited.ends_with('\n')) edited += ending;
  if (is_new) {
    if (!edited.ends_with("\n" + ending)) edited += ending;
    edited += "[" + base::join_words(table, ".") + "]" + ending;
  } else {
    edited += last->indent;
    for (size_t i = last->section; i < table.size(); ++i) edited += table[i] + ".";
  }
  return edited.append(toml_key(name) + " = " + value + ending).append(text.substr(at));
}

std::string without_entry(std::string_view text, const KeyPath& table, const std::string& name) {
  const std::vector<Statement> statements = statements_of(text);
  refuse_inline(statements, table);
  KeyPath entry = table;
  entry.push_back(name);
  std::string edited;
  size_t copied = 0;
  for (const Statement& statement : statements) {
    if (!starts_with(statement.path, entry)) continue;
    edited += text.substr(copied, statement.begin - copied);
    copied = statement.end;
    for (const std::string_view comment : statement.comments)
      edited.append(statement.indent).append(comment).append(line_ending(text));
  }
  return edited.append(text.substr(copied));
}

}  // namespace project
