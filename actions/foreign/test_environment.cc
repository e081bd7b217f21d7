#include "actions/foreign/test_environment.h"

#include <map>

namespace actions {
namespace {

using Variables = std::map<std::string, std::string>;

void set_variable(const std::string& assignment, Variables& variables) {
  const size_t equals = assignment.find('=');
  if (equals == std::string::npos) {
    variables.erase(assignment);
  } else {
    variables[assignment.substr(0, equals)] = assignment.substr(equals + 1);
  }
}

void modify(const std::string& change, const Variables& original, Variables& variables) {
  const size_t equals = change.find('=');
  const size_t colon = change.find(':', equals);
  if (colon == std::string::npos) return;
  const std::string name = change.substr(0, equals);
  const std::string operation = change.substr(equals + 1, colon - equals - 1);
  const std::string value = change.substr(colon + 1);
  if (operation == "unset" || operation == "reset") {
    variables.erase(name);
    if (operation == "reset" && original.contains(name)) variables[name] = original.at(name);
    return;
  }
  std::string& now = variables[name];
  const std::string separator = now.empty()                           ? ""
                                : operation.starts_with("path_list")  ? ":"
                                : operation.starts_with("cmake_list") ? ";"
                                                                      : "";
  now = operation.ends_with("append")    ? now + separator + value
        : operation.ends_with("prepend") ? value + separator + now
                                         : value;
}

}  // namespace

Words test_environment(const Words& assignments, const Words& changes) {
  Variables variables;
  for (const std::string& assignment : assignments) set_variable(assignment, variables);
  const Variables original = variables;
  for (const std::string& change : changes) modify(change, original, variables);
  Words environment;
  for (const auto& [name, value] : variables) environment.push_back(name + "=" + value);
  return environment;
}

}  // namespace actions
