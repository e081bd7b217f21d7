// Runs each file in scripts/. A line that ends with "# error: text" must fail there, with that text in the
// message. The file runs once for each such line, with the others made `pass`, and once without them all.
#include <gtest/gtest.h>

#include "base/file.h"
#include "base/installation.h"
#include "base/path.h"
#include "base/text.h"
#include "host.h"

namespace starlark {
namespace {

constexpr std::string_view marker = "# error: ";

// CMake writes the folder's path beside the program. Tenon copies the folder, as the test's data.
std::string scripts_folder() {
  return base::read_file(base::executable_path() + ".scripts").value_or("starlark/scripts");
}

std::vector<std::string> script_names() {
  const std::vector<base::FolderEntry> entries = base::list_folder(scripts_folder()).value();
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const base::FolderEntry& entry : entries) names.push_back(entry.name);
  return names;
}

base::Diagnostic run_with_only(const std::vector<std::string_view>& lines, size_t kept) {
  std::string text;
  for (size_t i = 0; i < lines.size(); ++i) {
    const bool replaced = i != kept && base::contains(lines[i], marker);
    text += replaced ? std::string(lines[i].find_first_not_of(' '), ' ') + "pass" : lines[i];
    text += '\n';
  }
  return Host().failure(text);
}

class Script : public testing::TestWithParam<std::string> {};

TEST_P(Script, FailsOnlyWhereItSays) {
  const std::string text = base::read_file(base::join(scripts_folder(), GetParam())).value();
  std::vector<std::string_view> lines;
  for (std::string_view rest = text; !rest.empty();) lines.push_back(base::pop_line(rest));

  const base::Diagnostic clean = run_with_only(lines, lines.size());
  ASSERT_EQ(clean.message, "no error") << place(clean.span);

  for (size_t i = 0; i < lines.size(); ++i) {
    const size_t at = lines[i].find(marker);
    if (at == std::string_view::npos) continue;
    const base::Diagnostic error = run_with_only(lines, i);
    EXPECT_TRUE(error.code == "BLD0002" && error.span && error.span->line == i + 1 &&
                base::contains(error.message, lines[i].substr(at + marker.size())))
        << GetParam() << ":" << i + 1 << ": " << lines[i] << "\ngave " << place(error.span) << ": "
        << error.message;
  }
}

INSTANTIATE_TEST_SUITE_P(Starlark, Script, testing::ValuesIn(script_names()),
                         [](const auto& test) { return test.param.substr(0, test.param.find('.')); });

}  // namespace
}  // namespace starlark
