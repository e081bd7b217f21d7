#include "actions/fetch/program/progress.h"

#include <fmt/core.h>

#include "base/diagnostic.h"
#include "base/file.h"

namespace actions {

void Progress::report(uint64_t done, uint64_t total) {
  const auto now = std::chrono::steady_clock::now();
  if (file_.empty() || now < next_) return;
  next_ = now + std::chrono::milliseconds(100);
  try {
    base::write_file(file_ + ".new", fmt::format("{} {}\n", done, total));
    base::move_file(file_ + ".new", file_);
  } catch (const base::Error&) {
    file_.clear();  // the transfer matters, and its display does not
  }
}

}  // namespace actions
