// A TOML file as typed values that know their names and places. Asking for a wrong type is an error that
// points at the value, and so is a key that nobody asked for.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "project/manifest/model.h"

namespace project {

class Table;

class Value {
 public:
  Value(std::shared_ptr<const void> document, const void* node, std::string path, Text key)
      : document_(std::move(document)), node_(node), path_(std::move(path)), key_(std::move(key)) {}

  const Text& key() const { return key_; }
  // Such as "bin.app.sources".
  const std::string& path() const { return path_; }
  base::Span span() const;
  [[noreturn]] void refuse(std::string_view problem, std::string_view help) const;

  bool is_text() const;
  bool is_list() const;
  bool is_table() const;
  Text text() const;
  Texts texts() const;
  bool flag() const;
  int64_t integer() const;
  double number() const;
  actions::Value scalar() const;
  std::vector<Value> list() const;
  Table table() const;

 private:
  std::shared_ptr<const void> document_;
  const void* node_;  // toml++ stays out of our headers
  std::string path_;
  Text key_;
};

class Table {
 public:
  Table(std::string path, std::vector<Value> values) : path_(std::move(path)), values_(std::move(values)) {}

  // In the order of the file.
  const std::vector<Value>& values() const { return values_; }
  // Makes the key a known one.
  const Value* find(std::string_view key);
  // Refuses the first key that `find` was not asked for, and suggests the nearest that it was.
  void finish() const;

 private:
  std::string path_;
  std::vector<Value> values_;
  std::vector<std::string> known_;
};

// As TOML spells them.
std::string toml_string(std::string_view text);
std::string toml_key(std::string_view name);

// The length of the TOML string that opens `text`, with its quotes.
size_t string_length(std::string_view text);

// `file` is the name for messages. Throws PKG0001.
Table parse_document(std::string_view text, const std::string& file);

}  // namespace project
