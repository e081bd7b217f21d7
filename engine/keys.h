// The two keys of an action.
//
// The first covers everything but the content of its view, and leads to the path sets that earlier runs
// recorded. The second adds what each path of one set holds now, and leads to a result. So a result is
// found only if every path that the action used, present or absent, is as it was then.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <span>

#include "engine/file_info.h"
#include "engine/inputs.h"
#include "engine/views.h"

namespace engine {

struct PathUse {
  std::string path;
  bool listed = false;
  bool probed = false;  // see sandbox::Observation
  bool consulted = false;
  auto operator<=>(const PathUse&) const = default;
};

// The paths that one run used. It is stored as a blob, in the encoding of base/bytes.h:
//
//   marks   a number: 1 if the result depends on the location, plus 2 if the run was not observed
//   count   of the paths
//   paths   for each: how many bytes it shares with the path before, the rest as a text, and a number:
//           1 if it was listed, 2 if it was probed, or 3 if it was consulted
struct PathSet {
  std::vector<PathUse> paths;        // sorted
  bool depends_on_location = false;  // the result depends on where the project lies
  bool observed = true;

  static PathSet of(const sandbox::Observation& observation);
  // Throws base::Malformed.
  static PathSet decode(std::string_view bytes);
  std::string encode() const;
};

// The files that a second key rests on in this build. Those outside the project have a list of their own,
// since most actions share them.
struct KeyInputs {
  base::FileStates project;
  base::FileStates machine;
  std::vector<FileInfo> file_infos;  // whose texts lie in the path set and the view
};

// An action with all that its first key is made of.
struct KeyedAction {
  const Action& action;
  std::shared_ptr<PreparedView> view;
  std::vector<ResolvedInput> inputs;
  std::string runner_identity;  // see Runner
  base::Digest first;
  ActionId id{};
  // What one run gets beyond the action's own. The policy says all about them that can matter to the result.
  std::vector<std::string> more_arguments;
  std::vector<std::string> more_environment;
};

// The parts of a first key, for the journal. Texts lie in the action and its view.
struct KeyParts {
  std::span<const std::string> arguments;
  std::span<const std::string> environment;
  std::vector<std::string> settings;  // each as "NAME=value", with a line for each of several values
  std::vector<FileInfo> inputs;
  std::vector<std::string_view> sources;  // the second key has their content too
};

// One description of the action feeds both, so the journal cannot disagree with the key.
base::Digest first_key(const KeyedAction& keyed);
KeyParts first_key_parts(const KeyedAction& keyed);

// `location` says where the project lies, for a path set that depends on that. `key_inputs` gets each part as
// it is hashed.
base::Digest second_key(const KeyedAction& keyed, const PathSet& paths, std::string_view location,
                        KeyInputs& key_inputs);

// Everything below the work folder.
sandbox::Observation observe_work_folder(sandbox::View& view);

// Everything in the view, for an action that cannot be observed. Nullopt if that includes the machine's
// own folders, which are too large to digest.
std::optional<sandbox::Observation> observe_everything(sandbox::View& view);

}  // namespace engine
