// Holds a step at a known point, so that a test can act while the step runs without guessing at times.
// A sandboxed step shares no files with the test, but its processes show in /proc: at the gate it sleeps
// for a number of seconds that nothing else uses, and the test lets it go on by ending that sleep.

#pragma once

#include <sys/types.h>

#include <string>
#include <thread>
#include <vector>

namespace tenon::test {

class Gate {
 public:
  Gate();

  // The line of shell script that waits at the gate.
  [[nodiscard]] std::string command() const;

  // A process for each step that is at the gate now.
  [[nodiscard]] std::vector<pid_t> waiting() const;

  // Returns once a step is at the gate.
  void wait_for_step() const;

  // Lets through the steps that are at the gate now. Later ones wait.
  void release() const;

  // From now on, lets every step through.
  void open();

 private:
  std::string seconds_;
  std::jthread opener_;
};

}  // namespace tenon::test
