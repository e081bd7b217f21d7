// An action's input root as a tree of Directory messages.
//
// Each list of files is digested once. A root shares every folder that only one of its lists has, so a
// command costs what is new in it, not the thousands of files of its toolchain.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "remote/program/blobs.h"

namespace remote {

struct InputFolder {
  std::map<std::string, const RemoteFile*> files;
  std::map<std::string, std::shared_ptr<InputFolder>> folders;
  Upload message;
};

class InputList {
 public:
  explicit InputList(std::vector<RemoteFile> files) : files_(std::move(files)) {}

  // Both throw a Fault for paths that make no tree.
  const std::shared_ptr<InputFolder>& root();
  // The files and the folders' messages.
  void add_uploads(std::vector<const Upload*>& uploads);

  // The last `Server::era` in which the server was known to hold every blob of this list.
  std::atomic<uint64_t> sent_in = 0;

 private:
  std::vector<RemoteFile> files_;
  std::mutex mutex_;
  std::shared_ptr<InputFolder> root_;
  std::vector<Upload> contents_;
};

// Lays trees over each other. The messages of the folders that this makes are added to `made`.
std::shared_ptr<InputFolder> merge(const std::vector<std::shared_ptr<InputFolder>>& trees,
                                   std::vector<const Upload*>& made);

}  // namespace remote
