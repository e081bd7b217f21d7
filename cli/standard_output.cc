#include "cli/standard_output.h"

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <system_error>

#include "base/diagnostic.h"

namespace cli {
namespace {

std::atomic<int> failure = 0;

}  // namespace

void write_standard_output(std::string_view text) {
  while (!text.empty() && failure == 0) {
    if (const ssize_t size = write(STDOUT_FILENO, text.data(), text.size()); size >= 0) {
      text.remove_prefix(size);
    } else if (errno == EAGAIN) {
      pollfd room{STDOUT_FILENO, POLLOUT};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      failure = errno;
    }
  }
}

void check_standard_output() {
  if (failure == 0 || failure == EPIPE) return;
  throw base::Error("ENV0003", "cannot write to standard output: " + std::generic_category().message(failure),
                    "what was written is not whole; send it to a place that is open and has room");
}

}  // namespace cli
