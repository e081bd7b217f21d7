// The cases inside a test program: how GoogleTest, Catch2 and doctest are asked to name them, and what they
// answer. A program that is none of these gets no argument and no variable.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/action.h"

namespace actions {

// In the working folder.
inline constexpr std::string_view cases_file = ".tenon-cases.xml";

// Without those that the program's own arguments and variables would be at odds with.
std::vector<engine::ReportRequest> case_requests(const std::vector<std::string>& arguments,
                                                 const std::string& file, bool names_own_file);

struct TestCase {
  enum class Outcome : uint8_t { Passed, Failed, Skipped };

  std::string suite;  // may be empty
  std::string name;
  Outcome outcome = Outcome::Passed;
  std::string message;
  std::string details;
  double seconds = 0;
};

struct Cases {
  std::vector<TestCase> all;
  std::string log;  // what the program would have printed, had it not been asked for the report
};

// Any bytes may be given. Of a report that breaks off, it reads what is there.
Cases read_cases(std::string_view report);

}  // namespace actions
