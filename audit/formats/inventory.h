// An audit as a bill of materials sees it: the parts that went into the output, and how they relate.
// What the link was offered and did not take is no part of it, and neither is a package that gave only that.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "audit/model.h"

namespace audit {

struct Component {
  enum class Role : uint8_t {
    Output,
    Source,   // a package, a tree, the toolchain or this machine
    Archive,  // an archive or an object that came compiled
    Shared,   // a library that is loaded at run time
  };

  Role role = Role::Source;
  std::string id;  // unique, of letters, digits, `.` and `-`
  std::string name;
  std::string version;
  std::string license;
  std::string purl;
  std::string cpe;
  std::string supplier;
  std::optional<base::Digest> digest;
  const Origin* origin = nullptr;  // of a source

  bool is_linked = false;  // the output holds objects of it
  bool is_tool = false;    // it ran, and the output holds nothing of it
  bool is_of_host = false;
  std::vector<size_t> uses;
  std::optional<size_t> holder;  // the source that an archive came in

  // What neither format has a field for, as names and values.
  std::vector<std::pair<std::string, std::string>> facts;
};

// The output first, then the root package. The components point into `audit`.
std::vector<Component> inventory(const Audit& audit);

// The audit's notes, and one more if a step was not observed.
std::vector<std::string> caveats(const Audit& audit);

// "application" and so on, in the words that the formats share.
std::string_view purpose(const Audit& audit, const Component& component);

}  // namespace audit
