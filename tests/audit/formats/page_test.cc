// Each test writes a page, and has page_checks.js use it in Chromium.

#include <gtest/gtest.h>

#include "audit/formats/formats.h"
#include "base/text.h"
#include "subjects.h"
#include "support/archive.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

testing::AssertionResult in_chromium(const std::string& page, const Words& check) {
  const TempFolder folder;
  write_file(folder.path() / "audit.html", page);
  Command command = node_script("page_checks.js", {need_program("chromium"), folder.path() / "audit.html"});
  base::append(command.words, check);
  command.env["HOME"] = folder.path();
  const Result result = run(command);
  return result.status == 0 ? testing::AssertionSuccess() : testing::AssertionFailure() << result.text();
}

TEST(Page, MapHasAreasInProportionAndOpensAPackage) {
  EXPECT_TRUE(in_chromium(Mixed().audit("html"), {"map"}));
}

TEST(Page, SearchFindsObjectsFilesAndPackagesAndAClickShowsDetails) {
  Mixed project;
  EXPECT_TRUE(in_chromium(project.audit("html"),
                          {"search", sha256_of(project.path("../made/kept.o")), project.commit}));
}

TEST(Page, FileNamesWithMarkupStayText) { EXPECT_TRUE(in_chromium(Mixed().audit("html"), {"names"})); }

TEST(Page, AnyBytesInAnyTextStayTextAndUnobservedStepsAreShown) {
  EXPECT_TRUE(in_chromium(audit::html(hostile_audit()), {"hostile"}));
}

TEST(Page, TenThousandObjectsCanBeReachedByMouseAndByKeyboard) {
  EXPECT_TRUE(in_chromium(audit::html(plain_audit(10'000)), {"many"}));
}

TEST(Page, PolicyStopsMarkupThatGotIn) {
  const Listener server;
  const std::string url = "http://127.0.0.1:" + server.port() + "/";
  const std::string markup =
      "<script>document.body.id = 'ran'</script><img src=" + url + " onerror=\"document.body.id = 'ran'\">";
  const std::string page = base::replace_all(audit::html(plain_audit()), "<main>", markup + "<main>");
  EXPECT_TRUE(in_chromium(page, {"policy"}));
  EXPECT_FALSE(server.was_reached());
}

}  // namespace
}  // namespace tenon::test
