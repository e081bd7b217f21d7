#include "project/manifest/document.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/json.h"
#include "project/manifest/toml_library.h"
#include "project/size_limits.h"

namespace project {
namespace {

constexpr size_t most_key_parts = 32;

const toml::node& as_node(const void* node) { return *static_cast<const toml::node*>(node); }

base::Span span_of(const toml::source_region& region) {
  const bool one_line = region.end.line == region.begin.line && region.end.column > region.begin.column;
  return {region.path ? *region.path : "", region.begin.line, region.begin.column,
          one_line ? region.end.column - region.begin.column : 1};
}

// toml++ bounds the nesting of values, but takes a frame of the stack for each part of a dotted key.
void refuse_deep_keys(std::string_view text, const std::string& file) {
  size_t dots = 0;
  for (size_t at = 0; at < text.size();) {
    const char c = text[at];
    if (c == '\n' || c == ',' || c == '=') dots = 0;
    if (c == '.' && ++dots >= most_key_parts) {
      const auto line = static_cast<uint32_t>(std::ranges::count(text.substr(0, at), '\n') + 1);
      throw base::Error("PKG0001", fmt::format("a key has more than {} parts", most_key_parts),
                        "no key of Tenon's has more than five", base::Span{file, line, 1});
    }
    if (c == '#') {
      at = text.find('\n', at);
    } else {
      at += c == '"' || c == '\'' ? string_length(text.substr(at)) : 1;
    }
  }
}

std::string help_for(std::string_view description) {
  if (base::contains(description, "inline table"))
    return "an inline table { ... } stays on one line and has no trailing comma";
  if (base::contains(description, "utf-8")) return "save the file as UTF-8";
  if (base::contains(description, "redefine")) return "give each key and each table once";
  if (base::contains(description, "escape"))
    return "separate folders with `/`, or use 'single quotes', which take no escapes";
  return "the file is TOML: strings have straight quotes, lists have [ ] and commas, and comments start with "
         "#";
}

Table table_of(const std::shared_ptr<const void>& document, const toml::table& table,
               const std::string& path) {
  std::vector<Value> values;
  for (const auto& [key, node] : table) {
    const std::string name = from_parser(key.str());
    // The parser takes "é" and "\u00e9" for two keys.
    if (name != key.str() && table.contains(name)) {
      throw base::Error("PKG0001", fmt::format("invalid TOML: the key '{}' is given twice", name),
                        help_for("redefine"), span_of(key.source()));
    }
    values.emplace_back(document, &node, path.empty() ? name : path + "." + name,
                        Text{name, span_of(key.source())});
  }
  std::ranges::sort(values, {}, [](const Value& value) {
    return std::pair(value.key().span.line, value.key().span.column);
  });
  return {path, std::move(values)};
}

}  // namespace

base::Span Value::span() const { return span_of(as_node(node_).source()); }

void Value::refuse(std::string_view problem, std::string_view help) const {
  throw base::Error("PKG0002", fmt::format("`{}` {}", path_, problem), std::string(help), span());
}

bool Value::is_text() const { return as_node(node_).is_string(); }

bool Value::is_list() const { return as_node(node_).is_array(); }

bool Value::is_table() const { return as_node(node_).is_table(); }

Text Value::text() const {
  if (!is_text()) refuse("must be a string here", "write it in quotes");
  Text text{from_parser(as_node(node_).as_string()->get()), span()};
  if (text.value.find('\0') != std::string::npos) refuse("holds a NUL character", "remove it");
  return text;
}

std::vector<Value> Value::list() const {
  const toml::array* array = as_node(node_).as_array();
  if (array == nullptr)
    refuse("must be a list", fmt::format("write {} = [...], even for one item", key_.value));
  std::vector<Value> items;
  for (const toml::node& item : *array) items.emplace_back(document_, &item, path_, key_);
  return items;
}

Texts Value::texts() const {
  Texts texts;
  for (const Value& item : list()) texts.push_back(item.text());
  return texts;
}

bool Value::flag() const {
  if (!as_node(node_).is_boolean()) refuse("must be true or false", "write one of them, without quotes");
  return as_node(node_).as_boolean()->get();
}

int64_t Value::integer() const {
  if (!as_node(node_).is_integer()) refuse("must be a whole number", "write one, without quotes");
  return as_node(node_).as_integer()->get();
}

double Value::number() const {
  const std::optional<double> number =
      as_node(node_).is_number() ? as_node(node_).value<double>() : std::nullopt;
  if (!number || !std::isfinite(*number)) refuse("must be a number", "write one, without quotes or a unit");
  return *number;
}

actions::Value Value::scalar() const {
  const toml::node& node = as_node(node_);
  if (node.is_string()) return text().value;
  if (node.is_boolean()) return flag();
  if (node.is_integer()) return integer();
  if (!node.is_number()) refuse("must be a string, a number, true or false", "write one of those");
  const std::string digits = fmt::format("{}", number());
  return actions::Real{digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits};
}

Table Value::table() const {
  if (!is_table())
    refuse("must be a table", fmt::format("write [{}], with its keys on the lines below", path_));
  return table_of(document_, *as_node(node_).as_table(), path_);
}

const Value* Table::find(std::string_view key) {
  if (std::ranges::find(known_, key) == known_.end()) known_.emplace_back(key);
  const auto found =
      std::ranges::find_if(values_, [&](const Value& value) { return value.key().value == key; });
  return found == values_.end() ? nullptr : &*found;
}

void Table::finish() const {
  for (const Value& value : values_) {
    const Text& key = value.key();
    if (std::ranges::find(known_, key.value) != known_.end()) continue;
    // The first of two names that are equally near wins, and the names of layers are asked for last.
    const std::optional<std::string> meant =
        base::nearest(key.value, value.is_table() ? std::vector(known_.rbegin(), known_.rend()) : known_);
    throw base::Error(
        "PKG0003",
        fmt::format("unknown {} `{}`{}", value.is_table() ? "table" : "key", key.value,
                    path_.empty() ? "" : " in [" + path_ + "]"),
        meant ? fmt::format("did you mean `{}`?", *meant) : "use one of: " + base::join_words(known_, ", "),
        key.span);
  }
}

size_t string_length(std::string_view text) {
  const std::string_view quote = text.substr(0, text.starts_with(std::string(3, text.front())) ? 3 : 1);
  size_t at = quote.size();
  while (at < text.size() && !text.substr(at).starts_with(quote))
    at += text[at] == '\\' && quote.front() == '"' ? 2 : 1;
  at = std::min(at + quote.size(), text.size());
  return quote.size() == 3 ? std::min(text.find_first_not_of(quote.front(), at), text.size()) : at;
}

// Every string of JSON is one of TOML, but for a raw DEL.
std::string toml_string(std::string_view text) {
  return base::replace_all(base::json_string(text), "\x7f", "\\u007f");
}

std::string toml_key(std::string_view name) {
  const auto is_bare = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return !name.empty() && std::ranges::all_of(name, is_bare) ? std::string(name) : toml_string(name);
}

Table parse_document(std::string_view text, const std::string& file) {
  toml_limit.check(file, text.size());
  refuse_deep_keys(text, file);
  try {
    const auto document = std::make_shared<const toml::table>(toml::parse(for_parser(text, file), file));
    return table_of(document, *document, "");
  } catch (const toml::parse_error& error) {
    base::Span span = span_of(error.source());
    span.file = file;
    if (base::contains(text, "\n<<<<<<< ") || text.starts_with("<<<<<<< ")) {
      throw base::Error("PKG0001", fmt::format("'{}' holds the markers of a merge conflict", file),
                        "keep the lines that you want, and remove the markers", span);
    }
    throw base::Error("PKG0001", fmt::format("invalid TOML: {}", from_parser(error.description())),
                      help_for(error.description()), span);
  }
}

}  // namespace project
