// What Tenon and the observer that travels with a command say to each other, through two files.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sandbox/command.h"

namespace remote {

// From the executor's working folder.
inline constexpr std::string_view observer_path = "out/.travel/tenon-observe";
inline constexpr std::string_view observer_request_path = "out/.travel/journey";
inline constexpr std::string_view access_log_path = "out/.seen";
// Inputs that belong in the output folder, where an executor would make them read-only.
inline constexpr std::string_view seeds_folder = "out/.travel/seeds";

struct ObserverRequest {
  sandbox::Command command;
  // Executors drop links among the inputs, so the observer makes them.
  std::vector<std::pair<std::string, std::string>> links;
  std::vector<std::string> seeds;    // below both folders
  std::vector<std::string> folders;  // to make

  std::string encode() const;
  static ObserverRequest decode(std::string_view bytes);
};

struct Access {
  std::string path;  // from the working folder, as the command spelt it
  bool follows = true;
  bool lists = false;
  auto operator<=>(const Access&) const = default;
};

struct AccessLog {
  bool complete = false;
  std::vector<Access> accesses;

  std::string encode() const;
  // Throws base::Malformed.
  static AccessLog decode(std::string_view bytes);
};

}  // namespace remote
