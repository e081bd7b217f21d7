// What only the rules know of a build, and the journal keeps for them: whose each folder is, and what the
// user calls each output.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "audit/model.h"
#include "engine/journal.h"

namespace rules {
class Lowering;
struct Plan;
struct Request;
}  // namespace rules

namespace audit {

// The folder of a package, of one of its trees, or of its generated files.
struct Home {
  Origin origin;                  // as far as the manifest and the lock tell
  std::string prefix;             // as commands name it
  std::string shown;              // where the user finds it, from the project's root
  std::string disk;               // absolute, if its files are this machine's
  std::optional<uint32_t> maker;  // otherwise the entry whose output holds it,
  std::string inner;              // and where
  std::vector<std::string> dependencies;
};

struct Context {
  struct Artifact {
    std::string kind;
    std::string name;
  };

  std::string tenon;
  std::string profile;
  std::string target;
  std::vector<Home> homes;                                 // the root package's own first
  std::map<std::string, Artifact, std::less<>> artifacts;  // by path
};

// Has the engine keep the context, and vouch for the plan's artifacts.
void annotate(const rules::Lowering& lowering, const rules::Request& request, const rules::Plan& plan);

// Of a build that ended before it had a plan, it is empty. Throws base::Malformed.
Context context_of(const engine::Journal& journal);

}  // namespace audit
