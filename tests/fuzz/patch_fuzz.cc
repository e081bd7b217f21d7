// A patch is read, and its hunks are applied to a text that they may or may not fit.
#include "actions/patch/program/hunks.h"
#include "base/diagnostic.h"
#include "fuzz/target.h"

namespace tenon::fuzz {
namespace {

Samples samples() {
  return {"--- a/x.c\t2020-01-01\n+++ b/x.c\n@@ -1,2 +1,2 @@\n-one\n+1\n two\n@@ -4 +4,2 @@\n four\n+five\n",
          "--- x\r\n+++ x\r\n@@ -4,0 +5 @@\r\n+more\r\n\\ No newline at end of file\r\n",
          "From 1 Mon\n---\ndiff --git \"a/\\303\\251\" \"b/\\303\\251\"\nnew file mode 120000\nindex 0..1\n"
          "--- /dev/null\n+++ \"b/\\303\\251\"\n@@ -0,0 +1 @@\n+x\n-- \n",
          "diff --git a/a b b/c\nold mode 100644\nnew mode 100755\nsimilarity index 100%\nrename from a b\n"
          "rename to c\ndiff --git a/d b/d\ndeleted file mode 100644\n"};
}

bool read(std::string_view bytes) try {
  for (const actions::FileDiff& diff : actions::parse_patch(bytes)) {
    const std::string_view text = "one\ntwo\n\nfour\n";
    size_t size = text.size();
    for (const actions::Hunk& hunk : diff.hunks) size += hunk.after.size() - hunk.before.size();
    size_t done = 0;
    for (const actions::Edit& edit : actions::place_hunks(text, diff, "x")) {
      require(done <= edit.start && edit.start <= edit.end && edit.end <= text.size(),
              "edits lie apart, in order");
      done = edit.end;
      size -= edit.text.size() - (edit.end - edit.start);
    }
    require(size == text.size(), "a patch changes only what it shows");
  }
  return true;
} catch (const base::Error& error) {
  require(error.diagnostic().code == "PKG0014" && !error.diagnostic().help.empty(), "a refusal helps");
  return false;
}

const bool added = add_target("patch", {samples, read});

}  // namespace
}  // namespace tenon::fuzz
