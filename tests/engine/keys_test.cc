#include "engine/keys.h"

#include <gtest/gtest.h>

#include "actions/compile/compile.h"
#include "support/files.h"

namespace engine {
namespace {

const PathSet some_paths{{{"/usr/include/stdio.h"}, {"src", true}, {"src/a.c"}, {"src/a.h"}}, true};

TEST(PathSet, ReadsBackAsItWasWritten) {
  const PathSet read = PathSet::decode(some_paths.encode());
  EXPECT_EQ(read.paths, some_paths.paths);
  EXPECT_TRUE(read.depends_on_location);
}

TEST(PathSet, CutShortIsMalformed) {
  const std::string bytes = some_paths.encode();
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(PathSet::decode(bytes.substr(0, size)), base::Malformed) << size;
  }
}

// No test can change the processor, so this looks at the key's part itself.
TEST(Compile, NativeFlagPutsTheProcessorInTheKey) {
  base::Snapshot snapshot;
  Reads reads(snapshot);
  EXPECT_TRUE(tenon::test::contains(actions::processor_salt({"cc", "-march=native"}, reads), "sse2"));
  EXPECT_EQ(actions::processor_salt({"cc", "-march=x86-64"}, reads), "");
}

}  // namespace
}  // namespace engine
