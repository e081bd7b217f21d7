#include "base/json.h"

#include <nlohmann/json.hpp>

namespace base {
namespace {

std::string dump(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::string json_string(std::string_view text) { return dump(text); }

JsonObject& JsonObject::texts(std::string_view key, const std::vector<std::string>& values) {
  return raw(key, dump(values));
}

JsonObject& JsonObject::objects(std::string_view key, const std::vector<JsonObject>& values) {
  std::string list;
  for (const JsonObject& value : values) list.append(list.empty() ? "" : ",").append(value.str());
  return raw(key, "[" + list + "]");
}

JsonObject& JsonObject::raw(std::string_view key, std::string_view json) {
  members_.append(members_.empty() ? "" : ",").append(json_string(key)).append(":").append(json);
  return *this;
}

}  // namespace base
