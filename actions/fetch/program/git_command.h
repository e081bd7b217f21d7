// Runs the user's `git`, with the user's settings and outside any repository of theirs. Git cannot prompt,
// and a run that stalls or grows too large ends with all the processes that it started.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "actions/fetch/program/settings.h"
#include "actions/fetch/program/url.h"

namespace actions {

struct GitCommand {
  std::vector<std::string> arguments;
  // These override the user's settings. Other users can see a key, as they can an argument, but no value.
  std::vector<std::pair<std::string, std::string>> config;
  std::vector<std::string> variables;  // NAME=value
  std::string input;
  std::string repository;  // the bare one to work in, if any
};

struct GitResult {
  int status = 0;
  std::string output;
  std::string errors;
  std::string
      trace;  // of the HTTP exchanges and of git's packets, unless git succeeded and printed something
};

// `source` is for messages. Throws if there is no git of version 2.31 or later.
GitResult run_git(const FetchSettings& settings, const Url& source, const GitCommand& command);

}  // namespace actions
