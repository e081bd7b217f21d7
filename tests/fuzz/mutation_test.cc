// Each parser keeps its promises on its samples with a few random changes. scripts/fuzz looks much further.

#include <gtest/gtest.h>

#include <random>

#include "fuzz/target.h"

namespace tenon::fuzz {
namespace {

void mutate(std::string& bytes, const Samples& samples, std::mt19937& random) {
  const std::size_t place = random() % (bytes.size() + 1);
  const std::size_t length = 1 + random() % 8;
  const std::string& other = samples[random() % samples.size()];
  switch (random() % 5) {
    case 0:
      bytes.erase(place, length);
      break;
    case 1:
      bytes.insert(place, other, random() % other.size(), length);
      break;
    case 2:
      bytes.insert(place, length, '\xff');
      break;
    case 3:
      bytes.resize(place);
      break;
    default:
      bytes.replace(place, 1, 1, static_cast<char>(random() % 128));
  }
}

std::vector<std::string> names() {
  std::vector<std::string> all;
  for (const auto& [name, target] : targets()) all.push_back(name);
  return all;
}

class Parser : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, Parser, testing::ValuesIn(names()),
                         [](const auto& instance) { return instance.param; });

TEST_P(Parser, ReadsItsSamplesAndSurvivesTheirMutations) {
  const Target& target = targets().at(GetParam());
  const Samples samples = target.samples();
  for (const std::string& sample : samples)
    ASSERT_TRUE(target.read(sample)) << testing::PrintToString(sample);

  constexpr int rounds = 5000;
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < rounds; ++round) {
    std::string bytes = samples[random() % samples.size()];
    for (std::size_t changes = 1 + random() % 3; changes > 0; --changes) mutate(bytes, samples, random);
    ASSERT_NO_THROW(accepted += target.read(bytes) ? 1 : 0) << testing::PrintToString(bytes);
  }
  EXPECT_GT(accepted, 0);
  EXPECT_LT(accepted, rounds);
}

}  // namespace
}  // namespace tenon::fuzz
