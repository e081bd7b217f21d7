// One command, and what came of running it. Nothing here is particular to Linux.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "sandbox/view.h"

namespace sandbox {

// In an argument or a variable, the work folder's absolute path, which depends on the back end. No text of
// a user's can hold this character.
inline const std::string work_folder_mark(1, '\0');

struct Command {
  std::vector<std::string> arguments;    // the first is a path
  std::vector<std::string> environment;  // NAME=value; the sandbox adds TMPDIR
  std::string folder;                    // to start in, below the work folder
  std::chrono::milliseconds timeout{0};  // zero for none
  bool is_program = false;               // a user's program, not a tool: it gets /proc and a loopback
  std::string input;                     // files for the standard streams, from `folder`
  std::string output;
  bool is_compiler = false;  // or linker: its many calls of fstat hide no path, so they are not trapped
  // It names the work folder as /tenon. Without namespaces, the observer leads each such path to the stage.
  bool has_fixed_paths = false;
  // Of a file that its first process only looks at, no more matters than whether it is empty or executable.
  bool ignores_sizes = false;
  std::function<void(std::string_view)> on_log;  // gets what it prints, as that comes
};

// Replaces the marks by `work`, and adds TMPDIR unless it is set.
inline void place_work_folder(std::vector<std::string>& arguments, std::vector<std::string>& environment,
                              const std::string& work) {
  if (std::ranges::none_of(environment,
                           [](const std::string& variable) { return variable.starts_with("TMPDIR="); })) {
    environment.push_back("TMPDIR=" + work + "/" + std::string(temp_folder));
  }
  for (std::vector<std::string>* words : {&arguments, &environment}) {
    for (std::string& word : *words) {
      if (base::contains(word, work_folder_mark)) word = base::replace_all(word, work_folder_mark, work);
    }
  }
}

struct Observation {
  std::vector<const Node*> looked_at;  // opened, executed or probed, found or not
  std::vector<const Node*> listed;
  std::vector<const Node*> probed;     // files that it looked at and ignored; see Command::ignores_sizes
  std::vector<const Node*> consulted;  // files that only decided how it ran; see engine/discovery.h
  base::FileStates listings;           // what `listed` rested on as it ran; the key may be made of later ones
  base::FileStates checkouts;          // the files of tree objects that were read

  bool complete = false;             // otherwise it may have read more
  bool assumed = false;              // nothing watched it, and these are all that it could see
  bool contradicts_view = false;     // the kernel showed it something other than the view says
  bool depends_on_location = false;  // it used the real place of a file, which other machines do not share

  std::string obstacle;  // if it is not complete because the machine refused the observer something

  std::vector<std::string> refused;  // what it asked for that Landlock cannot give, and namespaces can
  std::vector<std::string> hidden;   // absolute paths that it asked for in vain, outside the view
};

struct Exit {
  int code = 0;
  int signal = 0;
  bool timed_out = false;

  bool ok() const { return code == 0 && signal == 0 && !timed_out; }
};

struct Outcome {
  Exit exit;
  std::string log;  // standard output and error, as they came
  Observation observation;
  uint64_t peak_memory = 0;  // bytes that the largest of its processes had resident
};

}  // namespace sandbox
