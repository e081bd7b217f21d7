// Tells Tenon how far a transfer is, through the file that TENON_FETCH_PROGRESS names.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "actions/fetch/program/settings.h"

namespace actions {

class Progress {
 public:
  explicit Progress(const FetchSettings& settings) : file_(settings.progress_file) {}

  // Cheap enough for every chunk. A `total` of 0 is unknown.
  void report(uint64_t done, uint64_t total);

 private:
  std::string file_;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace actions
