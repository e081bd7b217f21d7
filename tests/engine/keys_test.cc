#include "engine/keys.h"

#include <gtest/gtest.h>

#include <functional>
#include <set>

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

// A key that the journal could not explain would leave `why` without a cause.
TEST(FirstKey, ChangesExactlyWhenItsRecordedPartsDo) {
  const tenon::test::TempFolder folder;
  cache::Store store({folder.path() / "cache", 1 << 20});
  base::Snapshot snapshot;
  const Graph graph;
  const auto describe = [&](const std::function<void(Action&)>& change) {
    Action action{.arguments = {"cc"}, .view = std::make_shared<const ViewSpec>(), .outputs = {{"a.o"}}};
    change(action);
    const KeyedAction keyed{action,
                            std::make_shared<PreparedView>(action, graph, store, snapshot, false,
                                                           std::make_shared<engine::SharedLayouts>()),
                            resolve_inputs(action.inputs, graph, store, snapshot)};
    const KeyParts parts = first_key_parts(keyed);
    std::vector<std::string> words = parts.settings;
    words.insert(words.end(), parts.arguments.begin(), parts.arguments.end());
    words.insert(words.end(), parts.environment.begin(), parts.environment.end());
    words.insert(words.end(), parts.sources.begin(), parts.sources.end());
    for (const FileInfo& input : parts.inputs)
      words.push_back(input.digest.hex() + (input.executable ? "x" : ""));
    return std::pair(first_key(keyed), words);
  };
  const auto mounting = [](const TreeSource& source) {
    return [source](Action& action) {
      action.view = std::make_shared<const ViewSpec>(ViewSpec{{"in", source}});
    };
  };
  const std::vector<std::function<void(Action&)>> changes{
      [](Action&) {},
      [](Action& action) { action.arguments.emplace_back("-g"); },
      [](Action& action) { action.environment = {"A=1"}; },
      [](Action& action) { action.folder = "x"; },
      [](Action& action) { action.input = "x"; },
      [](Action& action) { action.output = "x"; },
      [](Action& action) { action.salt = "x"; },
      [](Action& action) { action.reads = {"x"}; },
      [](Action& action) { action.inputs = {{"x", Literal{"1"}}}; },
      [](Action& action) { action.inputs = {{"x", Literal{"1", true}}}; },
      [](Action& action) { action.outputs[0].name = "b.o"; },
      [](Action& action) { action.outputs[0].is_folder = true; },
      [](Action& action) { action.outputs[0].executable = true; },
      [](Action& action) { action.policy.is_program = true; },
      [](Action& action) { action.policy.compares_times = true; },
      [](Action& action) { action.policy.may_fail = true; },
      [](Action& action) { action.policy.searches = true; },
      [](Action& action) { action.policy.timeout = std::chrono::seconds(1); },
      mounting(InputFolder{}),
      mounting(LocalTree{folder.path()}),
      mounting(SealedTree{folder.path(), "tool 1"}),
      mounting(SealedTree{folder.path(), "tool 2"}),
  };
  std::set<base::Digest> keys;
  std::set<std::vector<std::string>> records;
  for (const auto& change : changes) {
    const auto [key, record] = describe(change);
    keys.insert(key);
    records.insert(record);
  }
  EXPECT_EQ(keys.size(), changes.size());
  EXPECT_EQ(records.size(), changes.size());
  EXPECT_EQ(describe([](Action& action) { action.name = action.label = "other"; }),
            describe(changes.front()));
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
