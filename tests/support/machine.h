// What a test needs of the machine, found out without asking Tenon. A `need_…` function returns only if
// the need is met. Otherwise it ends the test: as skipped, with the reason, or as failed when CI=true.

#pragma once

#include <optional>
#include <string>

#include "support/files.h"
#include "support/process.h"

namespace tenon::test {

const Path& tenon_program();
const Path& checkout();

std::optional<std::string> variable(const char* name);

// Whether Tenon is built with a sanitizer, whose own memory dwarfs Tenon's.
bool is_sanitized();

void need(bool met, const std::string& what);
void need_root();

// `sandbox` is "namespaces" or "landlock".
void need_sandbox(const std::string& sandbox, std::optional<uid_t> user = std::nullopt);

// These return where the thing is.
Path need_program(const std::string& name);
Path need_zig();
Path need_corpus();
// The folder of programs that one of scripts/ installs and prints.
Path need_tools_of(const std::string& script);

// A TCP listener on loopback, at a port that the kernel picks.
class Listener {
 public:
  Listener();

  [[nodiscard]] const std::string& port() const { return port_; }
  [[nodiscard]] bool was_reached() const;

 private:
  Descriptor socket_;
  std::string port_;
};

}  // namespace tenon::test
