// Turns a view into the files, links and folders that an executor gets: the input root of Bazel's protocol.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "remote/client.h"
#include "sandbox/view.h"

namespace remote {

struct InputRoot {
  std::shared_ptr<const std::vector<RemoteFile>> files;
  std::vector<std::pair<std::string, std::string>> links;
  std::vector<std::string> folders;
  base::FileStates file_states;  // that all this rests on
  std::string refusal;           // if it must not be sent, why
};

// Safe for several threads.
class InputRootBuilder {
 public:
  explicit InputRootBuilder(cache::Store& store) : store_(store) {}

  // All that lies below the work folder, but for sealed trees.
  InputRoot pack(sandbox::View& view);
  // One file or folder of a sealed tree, with what its links lead to. Digests are kept under the tree's
  // identity.
  const InputRoot& pack_sealed(const sandbox::Mount& mount, const std::string& identity,
                               const std::string& inner);

 private:
  void add(sandbox::View& view, const sandbox::Node& node, std::vector<RemoteFile>& files,
           InputRoot& input_root);
  std::string refusal_for(const sandbox::Node& file);

  cache::Store& store_;
  std::mutex mutex_;
  std::map<std::string, std::optional<std::set<std::string, std::less<>>>> ignored_;
  std::map<std::string, InputRoot> sealed_;
};

}  // namespace remote
