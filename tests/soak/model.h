// Small projects, each as a function of a few choices.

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

// The knob whose other options make the build fail.
inline const std::string breakage = "breakage";

// An option for each knob's name.
using Choices = std::map<std::string, std::string>;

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
  Words options;
  std::string toolchain = "host";

  auto operator<=>(const Situation&) const = default;
};

struct Model {
  std::vector<Knob> knobs;
  Situation (*situation_for)(const Choices& choices);
};

// Up to five packages. Their units include no system header and the link takes no library, so a build from
// nothing costs about a tenth of a second.
const Model& packages_model();
const Model& cmake_model();
const Model& cxx_model();
const Model& modules_model();

}  // namespace tenon::test
