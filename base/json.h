// JSON for output, without the library's header in every file that writes some.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace base {

// Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

// A copy of one that holds a common start costs less than encoding that start again.
class JsonArray {
 public:
  JsonArray& text(std::string_view value) {
    items_.append(items_.empty() ? "" : ",").append(json_string(value));
    return *this;
  }

  std::string str() const { return "[" + items_ + "]"; }

 private:
  std::string items_;
};

// An object on one line, with its members in the order given.
class JsonObject {
 public:
  JsonObject& text(std::string_view key, std::string_view value) { return raw(key, json_string(value)); }
  JsonObject& number(std::string_view key, uint64_t value) { return raw(key, std::to_string(value)); }
  JsonObject& flag(std::string_view key, bool value) { return raw(key, value ? "true" : "false"); }
  JsonObject& object(std::string_view key, const JsonObject& value) { return raw(key, value.str()); }
  JsonObject& array(std::string_view key, const JsonArray& value) { return raw(key, value.str()); }
  JsonObject& objects(std::string_view key, const std::vector<JsonObject>& values);
  JsonObject& texts(std::string_view key, const std::vector<std::string>& values);

  std::string str() const { return "{" + members_ + "}"; }

 private:
  JsonObject& raw(std::string_view key, std::string_view json);
  std::string members_;
};

}  // namespace base
