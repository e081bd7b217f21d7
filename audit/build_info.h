// What only the plan knows of a build, and the journal keeps for it: whose each folder is, and what the
// user calls each output.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "audit/model.h"
#include "engine/journal.h"

namespace project {
class Project;
struct Plan;
}  // namespace project

namespace audit {

// The folder of a package, of one of its trees, or of its generated files.
struct SourceRoot {
  Origin origin;                  // as far as the manifest and the lock tell
  std::string prefix;             // as commands name it
  std::string shown;              // where the user finds it, from the project's root
  std::string disk;               // absolute, if its files are this machine's
  std::optional<uint32_t> maker;  // otherwise the entry whose output holds it,
  std::string inner;              // and where
  std::vector<std::string> dependencies;
};

struct BuildInfo {
  struct Artifact {
    std::string kind;
    std::string name;
    std::string package;
  };

  std::string tenon;
  std::string profile;
  std::string target;
  std::string commit;
  std::string work_tree;  // of the repository that has it, from the project's root
  std::map<std::string, std::string> manifests_and_scripts;  // their digests, by their paths in that
  std::vector<SourceRoot> source_roots;                      // the top package's own first
  std::map<std::string, Artifact, std::less<>> artifacts;    // by path
};

// Whether an output that is published there is a file of symbols for the user.
bool is_split_symbols(std::string_view path);

// Has the engine keep the build's info, and vouch for the plan's artifacts.
void annotate(project::Project& project, const project::Plan& plan);

// The output of this action that was published at `path`, or else its first.
base::Digest digest_at(const engine::Journal& journal, uint32_t entry, std::string_view path);

// Of a build that ended before it had a plan, it is empty. Throws base::Malformed.
BuildInfo build_info_of(const engine::Journal& journal);

}  // namespace audit
