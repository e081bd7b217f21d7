// Tenon's JSON as plain strings, so that tests compare text and need no JSON header.

#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"
#include "support/process.h"

namespace tenon::test {

// One JSON object. Nested values go by their path: "span/line", "arguments/0".
struct Record {
  std::map<std::string, std::string> fields;

  // A string without its quotes, or any other value as JSON. Empty if there is no such field.
  std::string operator[](const std::string& path) const;
};

// Reads a JSON array of objects.
std::vector<Record> parse_records(std::string_view json);

// What a command printed under --json.
class Report {
 public:
  // Throws unless each line of standard output is an object with a `type` and a `version`.
  explicit Report(const Result& result);

  [[nodiscard]] std::vector<Record> all(std::string_view type) const;

  // Throws unless there is exactly one.
  [[nodiscard]] Record only(std::string_view type) const;

  // The sorted labels of the steps that ended so: those of one kind, or all.
  [[nodiscard]] Words ran(std::string_view kind = {}) const { return labels("ran", kind); }
  [[nodiscard]] Words cached(std::string_view kind = {}) const { return labels("cached", kind); }
  [[nodiscard]] Words failed(std::string_view kind = {}) const { return labels("failed", kind); }

  // "name outcome" for each test, sorted.
  [[nodiscard]] Words tests() const;

 private:
  [[nodiscard]] Words labels(std::string_view outcome, std::string_view kind) const;

  std::vector<Record> events_;
};

}  // namespace tenon::test
