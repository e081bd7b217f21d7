// The user's own `ssh` and `git`, run as children that we talk to. No wait on one lasts for ever, none
// outlives its owner, and what one says on standard error is kept for a message.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace actions {

class Child {
 public:
  // `variables` are NAME=value, on top of our environment. A program that cannot start ends with 127.
  Child(const std::vector<std::string>& words, const std::vector<std::string>& variables,
        std::chrono::seconds patience);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // A child that has gone takes nothing, which the next `read` shows.
  void write(std::string_view data);
  void close_input();
  // Empty at the end of the output. Nullopt if nothing came in time.
  std::optional<std::string> read();
  // Gives the child a moment to end, and then kills it. Returns its status as a shell would.
  int finish();
  std::string errors() const;

 private:
  pid_t id_ = -1;
  int status_ = 0;
  base::Fd socket_;
  base::Fd errors_;
};

// What a program prints for `input`, if it ends well and in time.
std::optional<std::string> output_of(const std::vector<std::string>& words,
                                     const std::vector<std::string>& variables, std::string_view input,
                                     std::chrono::seconds patience);

}  // namespace actions
