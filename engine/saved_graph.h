// The actions of a good build, kept beside its state file. While nothing has changed that planning read, the
// next build takes its actions from here and plans nothing, so an edit costs only the actions that it
// touches.
//
// Such a build looks at every action's edges and decodes few actions, so the two lie apart. The file is in
// the encoding of base/bytes.h, and each list starts with its length. It has no checksum and no version,
// because the state file holds its stamp and that of Tenon's executable.
//
//   summary   the caller's
//   objects   texts: what several actions share, which is views, filters, pools and the starts of commands
//   views     for each: the actions that produce its trees
//   copies    one text: the files that were published by a call, and not as an action's output
//   edges     one text: for each action its name, its role, its view, the producers of its inputs, its last
//             time and memory, and the size of its body
//   bodies    one text: for each action the caller's note, and then its members in their order
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "base/file.h"
#include "engine/graph.h"

namespace engine {

struct Copy {
  std::string path;
  Produced file;
  bool executable = false;
};

// Thrown for an action that only planning can give, such as one that was left out since it may hold a secret.
struct NotSaved : std::exception {};

class SavedGraph {
 public:
  enum class Role : uint8_t {
    Unneeded,  // no goal needed it, or only a discovery did
    Inner,
    Planning,  // a dynamic node read its result
    Final,     // the user sees what it does: it publishes an output, or is a test
  };

  struct Edges {
    std::string_view name;
    Role role = Role::Unneeded;
    uint32_t view = 0;
    std::string_view producers;  // numbers
    LastCost cost;
    std::string_view body;
  };

  struct Content {
    const Graph& graph;
    std::string_view summary;
    const std::vector<Copy>& copies;
    std::function<Role(ActionId)> role_of;
    std::function<std::string(ActionId)> note_of;
    std::function<bool(const Action&)> may_hold_secret;
    std::function<LastCost(const Action&)> cost_of;
  };

  static std::string encode(const Content& content);

  // An action that had a discovery gets the one with the same identity. Whatever decodes throws
  // base::Malformed.
  SavedGraph(const std::string& path, std::vector<const InputDiscovery*> discoveries);

  std::string_view summary() const { return summary_; }
  const std::vector<Edges>& edges() const { return edges_; }
  std::vector<Copy> copies();

  // Adds every action that takes an output of a marked one, directly or not.
  void mark_users(std::vector<bool>& marked) const;

  // Safe for several threads. They throw NotSaved.
  Action action(ActionId id);
  std::string_view note(ActionId id) const;

 private:
  class Decoder;

  base::Reader body_of(ActionId id) const;

  base::MappedFile file_;
  std::vector<const InputDiscovery*> discoveries_;
  std::string_view summary_;
  std::vector<std::string_view> objects_;
  std::vector<std::string_view> view_producers_;
  std::string_view copies_;
  std::vector<Edges> edges_;
  std::mutex mutex_;
  std::map<size_t, std::shared_ptr<const void>> decoded_;
};

}  // namespace engine
