#include "support/report.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <sstream>
#include <stdexcept>

namespace tenon::test {
namespace {

Record to_record(const nlohmann::json& object) {
  const nlohmann::json flat = object.flatten();
  Record record;
  for (const auto& item : flat.items()) {
    const nlohmann::json& value = item.value();
    record.fields[item.key().substr(1)] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return record;
}

}  // namespace

std::string Record::operator[](const std::string& path) const {
  const auto found = fields.find(path);
  return found == fields.end() ? "" : found->second;
}

std::vector<Record> parse_records(std::string_view json) {
  std::vector<Record> records;
  for (const nlohmann::json& object : nlohmann::json::parse(json)) {
    records.push_back(to_record(object));
  }
  return records;
}

Report::Report(const Result& result) {
  std::istringstream lines{result.out};
  for (std::string line; std::getline(lines, line);) {
    const Record& event = events_.emplace_back(to_record(nlohmann::json::parse(line)));
    if (event["type"].empty() || event["version"] != "1") {
      throw std::runtime_error("not an event of version 1: " + line);
    }
  }
}

std::vector<Record> Report::all(std::string_view type) const {
  std::vector<Record> found = events_;
  std::erase_if(found, [type](const Record& event) { return event["type"] != type; });
  return found;
}

Record Report::only(std::string_view type) const {
  const std::vector<Record> found = all(type);
  if (found.size() != 1) {
    throw std::runtime_error("expected one " + std::string{type} + ", found " + std::to_string(found.size()));
  }
  return found.front();
}

Words Report::tests() const {
  Words found;
  for (const Record& test : all("test")) {
    found.push_back(test["name"] + " " + test["outcome"]);
  }
  std::ranges::sort(found);
  return found;
}

Words Report::labels(std::string_view outcome, std::string_view kind) const {
  Words found;
  for (const Record& action : all("action")) {
    if (action["outcome"] == outcome && (kind.empty() || action["kind"] == kind)) {
      found.push_back(action["label"]);
    }
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace tenon::test
