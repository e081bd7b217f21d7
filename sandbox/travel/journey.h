// What Tenon and the observer that travels with a command say to each other, through two files.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sandbox/command.h"

namespace sandbox {

// From the executor's working folder.
inline constexpr std::string_view traveller_path = "out/.travel/tenon-observe";
inline constexpr std::string_view journey_path = "out/.travel/journey";
inline constexpr std::string_view log_book_path = "out/.seen";
// Inputs that belong in the output folder, where an executor would make them read-only.
inline constexpr std::string_view seeds_folder = "out/.travel/seeds";

struct Journey {
  Command command;
  // Executors drop links among the inputs, so the observer makes them.
  std::vector<std::pair<std::string, std::string>> links;
  std::vector<std::string> seeds;    // below both folders
  std::vector<std::string> folders;  // to make

  std::string encode() const;
  static Journey decode(std::string_view bytes);
};

struct Sight {
  std::string path;  // from the working folder, as the command spelt it
  bool follows = true;
  bool lists = false;
  auto operator<=>(const Sight&) const = default;
};

struct LogBook {
  bool complete = false;
  std::vector<Sight> sights;

  std::string encode() const;
  // Throws base::Malformed.
  static LogBook decode(std::string_view bytes);
};

}  // namespace sandbox
