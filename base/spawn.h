// Starts another program, which gets the files that are named for it and no others.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/file.h"

namespace base {

struct Spawn {
  std::vector<std::string> words;  // a program without a slash is looked for on PATH
  std::vector<std::string> environment;
  // Ours, by the numbers that it knows them by. A standard stream that is not among them is /dev/null.
  std::map<int, int> files;
  bool own_session = false;  // which the terminal's signals do not reach
};

pid_t spawn(const Spawn& program);
// Whether it ended with 0.
bool succeeds(pid_t process);

// Our end, and one for the program, which lies above any number that a helper's file is given.
std::pair<Fd, Fd> connected_pair();

}  // namespace base
