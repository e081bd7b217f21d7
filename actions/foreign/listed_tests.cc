#include "actions/foreign/listed_tests.h"

#include <nlohmann/json.hpp>

#include "actions/test/test.h"
#include "base/diagnostic.h"
#include "base/text.h"

namespace actions {
namespace {

using Json = nlohmann::json;

constexpr double ctest_timeout = 1500;

// The properties that are lists, and the runner's option for each item.
constexpr std::pair<std::string_view, const char*> listed_options[] = {
    {"ENVIRONMENT", "--set"},
    {"ENVIRONMENT_MODIFICATION", "--modify"},
    {"PASS_REGULAR_EXPRESSION", "--pass"},
    {"FAIL_REGULAR_EXPRESSION", "--fail"},
    {"SKIP_REGULAR_EXPRESSION", "--skip"},
    {"REQUIRED_FILES", "--require"}};

constexpr std::pair<std::string_view, Words ListedTest::*> listed_names[] = {
    {"LABELS", &ListedTest::tags},
    {"DEPENDS", &ListedTest::after},
    {"FIXTURES_SETUP", &ListedTest::sets_up},
    {"FIXTURES_REQUIRED", &ListedTest::requires_fixtures},
    {"FIXTURES_CLEANUP", &ListedTest::cleans_up}};

void add_property(const std::string& name, const Json& value, ListedTest& test) {
  for (const auto& [known, option] : listed_options) {
    if (name != known) continue;
    for (const std::string& item : value.get<Words>())
      test.options.insert(test.options.end(), {option, item});
  }
  for (const auto& [known, member] : listed_names) {
    if (name == known) test.*member = value.get<Words>();
  }
  if (name == "WORKING_DIRECTORY")
    test.options.insert(test.options.end(), {"--folder", value.get<std::string>()});
  if (name == "SKIP_RETURN_CODE") test.options.insert(test.options.end(), {"--skip-status", value.dump()});
  if (name == "WILL_FAIL" && value.get<bool>())
    test.options.insert(test.options.end(), {"--expect", "failure"});
  if (name == "TIMEOUT") test.timeout = value.get<double>();
  if (name == "DISABLED") test.is_disabled = value.get<bool>();
  if (name == "RUN_SERIAL") test.runs_alone = value.get<bool>();
}

template <class Read>
std::vector<ListedTest> read_list(std::string_view text, std::string_view tool, const Read& read) try {
  return read(Json::parse(text));
} catch (const Json::exception& error) {
  throw base::Error("BLD0015", std::string(tool) + "'s list of tests cannot be read: " + error.what(),
                    "give the tests names and properties in UTF-8");
}

}  // namespace

std::vector<ListedTest> read_ctest_list(std::string_view json, const std::string& build_folder) {
  if (base::trimmed(json).empty()) return {};
  return read_list(json, "CTest", [&](const Json& list) {
    std::vector<ListedTest> tests;
    for (const Json& entry : list.value("tests", Json::array())) {
      ListedTest& test = tests.emplace_back(ListedTest{.name = entry.at("name"),
                                                       .command = entry.value("command", Words()),
                                                       .options = {"--folder", build_folder},
                                                       .timeout = ctest_timeout});
      for (const Json& property : entry.value("properties", Json::array()))
        add_property(property.at("name"), property.at("value"), test);
    }
    return tests;
  });
}

std::vector<ListedTest> read_meson_tests(std::string_view json, const std::string& build_folder) {
  return read_list(json, "Meson", [&](const Json& list) {
    std::vector<ListedTest> tests;
    for (const Json& entry : list) {
      const Json& folder = entry.at("workdir");
      ListedTest& test = tests.emplace_back(ListedTest{
          .name = entry.at("name"),
          .command = entry.at("cmd"),
          .options = {"--folder", folder.is_null() ? build_folder : folder.get<std::string>(),
                      "--skip-status", std::to_string(skip_status)},
          .timeout = entry.at("timeout").is_null() ? 0 : std::max(entry.at("timeout").get<double>(), 0.0),
          .runs_alone = !entry.value("is_parallel", true)});
      // A suite is "PROJECT:NAME", or the project alone.
      for (const std::string& suite : entry.value("suite", Words()))
        base::append_new(test.tags, base::split(suite, ":"));
      for (const auto& [name, value] : entry.at("env").items())
        test.options.insert(test.options.end(), {"--set", name + "=" + value.get<std::string>()});
      if (entry.value("protocol", "") == "tap")
        test.options.insert(test.options.end(), {"--protocol", "tap"});
      if (const int status = entry.at("status"); status != 0)
        test.options.insert(test.options.end(), {"--pass-status", std::to_string(status)});
      if (entry.value("should_fail", false))
        test.options.insert(test.options.end(), {"--expect", "any-failure"});
    }
    return tests;
  });
}

}  // namespace actions
