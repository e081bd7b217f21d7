// The protocol between Tenon and `tenon-observe`, which runs a command on a remote executor and records the
// paths that it uses.
//
// An executor carries nothing but input and output files, so the protocol is two files:
// 1. Tenon adds the observer and an ObserverRequest to the action's inputs, and has the executor run the
//    observer.
// 2. The observer makes the request's folders and links, runs the command, and exits with the command's
//    status.
// 3. The observer writes an AccessLog, which is one of the action's outputs.
// 4. Tenon resolves the log's paths in its own view, which gives the path set that a local run would have.
//
// Each file is fields in the encoding of base/bytes.h, where a number or flag is a LEB128 varint, a text is
// its length and bytes, and a list is its count and items:
//
//   ObserverRequest   arguments, environment, folder, input, output, timeout in ms, initial outputs, folders,
//                     list of (path, target)
//   AccessLog         complete, list of (path, follows, lists)
//
// There is no version: the observer is an input of the action, so no other observer's log can answer it.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sandbox/command.h"

namespace remote {

// From the executor's working folder.
inline constexpr std::string_view observer_path = "out/.remote/tenon-observe";
inline constexpr std::string_view observer_request_path = "out/.remote/request";
inline constexpr std::string_view access_log_path = "out/.seen";
// Inputs that belong in the output folder, where an executor would make them read-only.
inline constexpr std::string_view initial_outputs_folder = "out/.remote/initial";

struct ObserverRequest {
  sandbox::Command command;
  // Executors drop links among the inputs, so the observer makes them.
  std::vector<std::pair<std::string, std::string>> links;
  std::vector<std::string> initial_outputs;  // below both folders
  std::vector<std::string> folders;          // to make

  std::string encode() const;
  static ObserverRequest decode(std::string_view bytes);
};

struct Access {
  std::string path;     // from the working folder, as the command spelt it
  bool follows = true;  // a link at the end of the path
  bool lists = false;   // the folder's entries were read
  auto operator<=>(const Access&) const = default;
};

struct AccessLog {
  bool complete = false;  // false if the command may have used a path that is not listed
  std::vector<Access> accesses;

  std::string encode() const;
  // Throws base::Malformed.
  static AccessLog decode(std::string_view bytes);
};

}  // namespace remote
