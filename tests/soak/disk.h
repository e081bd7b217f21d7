// A file system that a test can fill or make read-only. It is mounted in a namespace that only this process
// and its children have, so the machine never sees it.

#pragma once

#include <cstddef>
#include <string>

#include "support/files.h"

namespace tenon::test {

class Disk {
 public:
  // Makes the folder, and mounts an empty disk with plenty of room on it.
  explicit Disk(Path folder);
  ~Disk();
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;
  Disk(Disk&&) = delete;
  Disk& operator=(Disk&&) = delete;

  void leave_blocks(std::size_t count) const;
  void leave_files(std::size_t count) const;
  void make_read_only() const;
  void mend() const;

 private:
  void change(unsigned long flags, const std::string& options) const;

  Path folder_;
};

}  // namespace tenon::test
