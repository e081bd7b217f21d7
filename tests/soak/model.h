// A small project of up to five packages, as a function of a few choices. Its units include no system header
// and its link takes no library, so a build from nothing costs about a tenth of a second.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/files.h"

namespace tenon::test {

// One thing that a user may change about the project. The first option is how the project starts.
struct Knob {
  std::string name;
  Words options;
};

const std::vector<Knob>& knobs();

// The knob whose other options make the build fail.
inline const std::string breakage = "breakage";

// An option for each knob's name.
using Choices = std::map<std::string, std::string>;

Choices first_choices();

struct Node {
  std::string content;  // of a link, its target
  bool is_link = false;

  auto operator<=>(const Node&) const = default;
};

// All that a build depends on.
struct Situation {
  std::map<std::string, Node> files;  // by their paths from the root package
  std::string profile;
  std::string level;  // $LEVEL, which the build script reads

  auto operator<=>(const Situation&) const = default;
};

Situation situation_for(const Choices& choices);

}  // namespace tenon::test
