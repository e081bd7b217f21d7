// Reads a JUnit report with a parser that is not Tenon's.

#pragma once

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {

// The value of an XPath expression.
inline std::string ask_xml(Project& project, const Path& file, const std::string& expression) {
  const Result result = project.execute({need_program("xmllint"), "--xpath", expression, file});
  EXPECT_EQ(result.err, "");
  return result.out.substr(0, result.out.size() - 1);
}

}  // namespace tenon::test
