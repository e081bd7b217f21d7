// Random graphs, built by the engine and by a model of it, under 1 to 64 jobs.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <random>

#include "engine/fake_build.h"

namespace tenon::test {
namespace {

using engine::ActionId;

class RandomGraph : public testing::TestWithParam<unsigned> {
 protected:
  struct Node {
    std::string name;
    std::vector<size_t> inputs;  // earlier nodes
    unsigned modulus = 0;
    unsigned source = 0;
  };

  RandomGraph() {
    for (size_t count = 30 + below(120); nodes_.size() < count;) {
      Node node{"n" + std::to_string(nodes_.size()), {}, below(3) == 0 ? 2U : 1000U, below(1000)};
      for (size_t left = nodes_.empty() ? 0 : below(4); left > 0; --left)
        node.inputs.push_back(below(nodes_.size()));
      project_.set_source(node.name, node.source);
      nodes_.push_back(node);
    }
  }

  unsigned below(size_t limit) { return random_() % limit; }
  static unsigned jobs() { return std::array{1U, 2U, 8U, 64U}[GetParam() % 4]; }

  void edit_a_source() {
    Node& node = nodes_[below(nodes_.size())];
    project_.set_source(node.name, node.source = below(4));
  }

  std::vector<unsigned> expected_outputs() const {
    std::vector<unsigned> outputs;
    for (const Node& node : nodes_) {
      unsigned sum = node.source;
      for (const size_t input : node.inputs) sum += outputs[input];
      outputs.push_back(sum % node.modulus);
    }
    return outputs;
  }

  // Those that have never been given these inputs, which from now on they have.
  Names take_expected_runs() {
    const std::vector<unsigned> outputs = expected_outputs();
    Names names;
    for (const Node& node : nodes_) {
      std::vector<unsigned> given{node.source};
      for (const size_t input : node.inputs) given.push_back(outputs[input]);
      if (given_before_.emplace(node.name, given).second) names.insert(node.name);
    }
    return names;
  }

  // These, and all that needs one of them.
  Names downstream_of(Names names) const {
    for (const Node& node : nodes_) {
      if (std::ranges::any_of(node.inputs, [&](size_t input) { return names.contains(nodes_[input].name); }))
        names.insert(node.name);
    }
    return names;
  }

  static ActionId add(FakeBuild& build, const Node& node, const std::function<ActionId(size_t)>& id_of) {
    std::vector<ActionId> inputs(node.inputs.size());
    std::ranges::transform(node.inputs, inputs.begin(), id_of);
    return build.engine().add(build.action(node.name, inputs, node.modulus));
  }

  std::vector<ActionId> add_all(FakeBuild& build) const {
    std::vector<ActionId> ids;
    ids.reserve(nodes_.size());
    for (const Node& node : nodes_) ids.push_back(add(build, node, [&](size_t input) { return ids[input]; }));
    return ids;
  }

  // By their digests, since the cache may have lost outputs that nothing needed.
  void expect_right_outputs(FakeBuild& build, const std::vector<ActionId>& ids) const {
    const std::vector<unsigned> expected = expected_outputs();
    for (size_t i = 0; i < ids.size(); ++i)
      EXPECT_EQ(build.engine().graph().output({ids[i]}).digest, base::Digest::of(std::to_string(expected[i])))
          << i;
  }

  std::mt19937 random_{GetParam()};
  FakeProject project_;
  std::vector<Node> nodes_;
  std::set<std::pair<std::string, std::vector<unsigned>>> given_before_;
};

INSTANTIATE_TEST_SUITE_P(Seed, RandomGraph, testing::Range(0U, 8U));

TEST_P(RandomGraph, EachActionRunsOnceAndAfterItsInputs) {
  FakeBuild build(project_, {jobs()});
  build.while_running = [&](const std::string& name) {
    const Names ended = build.ran();
    const Node& node = *std::ranges::find(nodes_, name, &Node::name);
    return std::ranges::all_of(node.inputs, [&](size_t input) { return ended.contains(nodes_[input].name); });
  };
  const std::vector<ActionId> ids = add_all(build);
  ASSERT_TRUE(build.build({ids.rbegin(), ids.rend()}));
  EXPECT_EQ(build.started().size(), nodes_.size());
  EXPECT_LE(build.most_at_once(), jobs());
  expect_right_outputs(build, ids);
}

TEST_P(RandomGraph, AnEditRunsOnlyWhatGetsInputsThatItNeverHad) {
  for (int round = 0; round < 12; ++round, edit_a_source()) {
    FakeBuild build(project_, {jobs()});
    const std::vector<ActionId> ids = add_all(build);
    ASSERT_TRUE(build.build({ids.begin(), ids.end()}));
    EXPECT_EQ(build.ran(), take_expected_runs()) << round;
    expect_right_outputs(build, ids);
  }
}

TEST_P(RandomGraph, AFailureStopsExactlyWhatNeedsItAndIsNotKept) {
  const std::string broken = nodes_[below(nodes_.size() / 2)].name;
  const Names stopped = downstream_of({broken});
  {
    FakeBuild build(project_, {jobs(), true});
    build.while_running = [&](const std::string& name) { return name != broken; };
    const std::vector<ActionId> ids = add_all(build);
    EXPECT_FALSE(build.build({ids.begin(), ids.end()}));
    for (const Node& node : nodes_)
      EXPECT_EQ(build.ran().contains(node.name), node.name == broken || !stopped.contains(node.name))
          << node.name;
  }
  FakeBuild build(project_, {jobs()});
  const std::vector<ActionId> ids = add_all(build);
  ASSERT_TRUE(build.build({ids.begin(), ids.end()}));
  EXPECT_EQ(build.ran(), stopped);
  expect_right_outputs(build, ids);
}

TEST_P(RandomGraph, OutputsThatTheCacheLosesAreMadeAgain) {
  size_t reruns = 0;
  for (int round = 0; round < 6; ++round) {
    const std::vector<unsigned> outputs = expected_outputs();
    FakeBuild build(project_, {jobs()});
    std::atomic<size_t> runs = 0;
    build.while_running = [&](const std::string& /*name*/) {
      if (const size_t count = ++runs; count % 5 == 0 && count < 30) project_.lose(outputs[count / 2]);
      return true;
    };
    const std::vector<ActionId> ids = add_all(build);
    ASSERT_TRUE(build.build({ids.begin(), ids.end()}));
    expect_right_outputs(build, ids);
    reruns += build.started().size() - take_expected_runs().size();
    for (int i = 0; i < 10; ++i) project_.lose(outputs[below(outputs.size())]);
    for (int i = 0; i < 10; ++i) edit_a_source();
  }
  EXPECT_GT(reruns, 0U);
}

// Each node is added only when its inputs have been read, and finds out about them one at a time.
TEST_P(RandomGraph, AGraphThatGrowsGivesTheSameOutputs) {
  for (int round = 0; round < 3; ++round, edit_a_source()) {
    FakeBuild build(project_, {jobs()});
    std::vector<engine::Future<ActionId>> added;
    engine::NodeIds goals;
    for (const Node& node : nodes_) {
      added.push_back(build.engine().defer({}, [&] {
        for (const size_t input : node.inputs) build.output(added[input].get());
        const ActionId id = add(build, node, [&](size_t input) { return added[input].get(); });
        build.output(id);
        return id;
      }));
      goals.push_back(added.back().node());
    }
    std::ranges::shuffle(goals, random_);
    ASSERT_TRUE(build.build(goals));
    EXPECT_EQ(build.engine().graph().size(), nodes_.size());
    EXPECT_EQ(build.ran(), take_expected_runs());
    std::vector<ActionId> ids(added.size());
    std::ranges::transform(added, ids.begin(), &engine::Future<ActionId>::get);
    expect_right_outputs(build, ids);
  }
}

}  // namespace
}  // namespace tenon::test
