// The manual's links to its own pages and to files of the checkout. Links to other sites are not followed.

#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "docs/markdown.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

// As GitHub makes them: "## `graph` and `--trace`" gives "graph-and---trace".
std::set<std::string> anchors_of(const Page& page) {
  std::set<std::string> anchors;
  for (const Paragraph& paragraph : page.paragraphs) {
    for (const std::string& heading : captures(paragraph.text, "^#+ (.*)")) {
      std::string anchor = replaced(replaced(heading, R"([^\w -])", ""), " ", "-");
      std::ranges::transform(anchor, anchor.begin(),
                             [](unsigned char letter) { return std::tolower(letter); });
      anchors.insert(anchor);
    }
  }
  return anchors;
}

Words links_in(const Paragraph& paragraph) {
  Words links = captures(replaced(paragraph.text, "`[^`]*`", ""), R"(\]\(([^)]*)\))");
  std::erase_if(links, [](const std::string& link) { return contains(link, "://"); });
  return links;
}

testing::AssertionResult resolves(const Page& page, const std::string& link) {
  const size_t mark = link.find('#');
  const Path file = mark == 0 ? page.path : page.path.parent_path() / link.substr(0, mark);
  if (!std::filesystem::exists(checkout() / file))
    return testing::AssertionFailure() << "there is no " << file;
  if (mark != std::string::npos && !anchors_of(read_page(file)).contains(link.substr(mark + 1)))
    return testing::AssertionFailure() << file << " has no such heading";
  return testing::AssertionSuccess();
}

TEST(Manual, EveryLinkLeadsToAFileAndAHeading) {
  int count = 0;
  for (const Page& page : read_manual()) {
    for (const Paragraph& paragraph : page.paragraphs) {
      for (const std::string& link : links_in(paragraph)) {
        EXPECT_TRUE(resolves(page, link)) << paragraph.place << ": " << link;
        ++count;
      }
    }
  }
  EXPECT_GT(count, 100);
}

TEST(Manual, TheReadmeLinksToEveryPage) {
  const std::string readme = read_file(checkout() / "README.md");
  for (const Page& page : read_manual()) {
    if (page.path.parent_path() != "docs") continue;
    EXPECT_TRUE(contains(readme, "](" + page.path.string() + ")"));
  }
}

}  // namespace
}  // namespace tenon::test
