// What the tests of `tenon` with a remote have in common.

#pragma once

#include <algorithm>
#include <string>

#include "remote/servers.h"
#include "support/archive.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {

inline Words reading(const RemoteServer& server) { return {"--remote-cache", server.url()}; }
inline Words uploading(const RemoteServer& server) {
  return {"--remote-cache", server.url(), "--remote-upload"};
}
inline Words executing(const RemoteServer& server) {
  return {"--remote-exec", server.url(), "--remote-instance", "main"};
}

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

// The examples name real servers, which no test may ask.
inline Words from_corpus() { return {"--offline", "--distdir", need_corpus()}; }

// How many steps of a kind ended so.
inline int steps(const Report& report, const std::string& outcome, const std::string& kind) {
  return static_cast<int>(std::ranges::count_if(report.all("action"), [&](const Record& action) {
    return action["outcome"] == outcome && action["kind"] == kind;
  }));
}

inline int remote_warnings(const Result& result) { return count_lines_with(result.err, "warning[ENV0007]"); }

// Adds units whose text ends with `mark`.
inline void add_units(const Project& project, int count, const std::string& mark = {}) {
  for (int n = 0; n < count; ++n) {
    const std::string name = "unit" + std::to_string(n);
    project.write(name + ".c", "int " + name + mark + ";\n");
  }
}

// For zig, whose tests share a cache: a program that no earlier test has built.
inline void use_zig_afresh(Project& project) {
  project.use_toolchain("zig");
  project.write("main.c", project.read("main.c") + "int main_" + unique_word() + ";\n");
}

// Writes the [remote] table of the user's own settings.
inline void configure_remote(Project& project, const std::string& lines) {
  project.set_env("XDG_CONFIG_HOME", project.path("../config"));
  project.write("../config/tenon/config.toml", "[remote]\n" + lines + "\n");
}

inline std::string setting(const std::string& name, const std::string& text) {
  return name + " = \"" + text + "\"\n";
}

}  // namespace tenon::test
