// A parser, and what must hold for whatever bytes it is given. Each NAME_fuzz.cc defines one Target, which
// serves both libFuzzer (scripts/fuzz) and the quick mutation test.

#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::fuzz {

using Samples = std::vector<std::string>;

struct Target {
  // Good inputs, to start from.
  std::function<Samples()> samples;
  // False if the parser refused the bytes in the way that it promises. Any exception is a fault.
  std::function<bool(std::string_view)> read;
};

inline std::map<std::string, Target>& targets() {
  static std::map<std::string, Target> all;
  return all;
}

inline bool add_target(const std::string& name, const Target& target) {
  return targets().emplace(name, target).second;
}

inline void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(std::string("a broken promise: ") + promise);
}

}  // namespace tenon::fuzz
