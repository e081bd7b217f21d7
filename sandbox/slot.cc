#include "sandbox/slot.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <ranges>
#include <system_error>

#include "base/diagnostic.h"
#include "base/path.h"
#include "sandbox/noexec.h"
#include "sandbox/observer.h"

namespace sandbox {
namespace {

using Kind = Placement::Kind;
using std::chrono::milliseconds;

// Collects a command's output. Past a limit only its start and its end are kept.
class Log {
 public:
  explicit Log(std::function<void(std::string_view)> listener) : listener_(std::move(listener)) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) base::throw_system_error("create", "a pipe");
    reading_ = base::Fd(ends[0]);
    writing_ = base::Fd(ends[1]);
    fcntl(reading_.get(), F_SETFL, O_NONBLOCK);
  }

  base::Fd take_writing_end() { return std::move(writing_); }
  int fd() const { return reading_.get(); }

  bool read_some() {
    constexpr size_t kept = size_t{8} << 20;
    std::array<char, 16384> buffer;
    const ssize_t size = read(reading_.get(), buffer.data(), buffer.size());
    if (size == 0) reading_ = base::Fd();
    if (size <= 0) return false;
    if (listener_) listener_({buffer.data(), static_cast<size_t>(size)});
    text_.append(buffer.data(), size);
    if (text_.size() > 3 * kept) text_.replace(kept, text_.size() - 2 * kept, "\n[output left out]\n");
    return true;
  }

  std::string finish() {
    while (reading_ && read_some()) {
    }
    return std::move(text_);
  }

 private:
  std::function<void(std::string_view)> listener_;
  base::Fd reading_;
  base::Fd writing_;
  std::string text_;
};

// Counts the time that a command runs, and not the time that Tenon is stopped along with it.
class Deadline {
 public:
  explicit Deadline(milliseconds timeout) : left_(timeout), armed_(timeout.count() > 0) {}

  int poll_timeout() const { return armed_ ? static_cast<int>(slice.count()) : -1; }

  bool has_just_passed() {
    if (!armed_) return false;
    const auto now = std::chrono::steady_clock::now();
    left_ -= std::min<std::chrono::nanoseconds>(now - std::exchange(last_, now), 4 * slice);
    armed_ = left_.count() > 0;
    return !armed_;
  }

 private:
  static constexpr milliseconds slice{50};
  std::chrono::nanoseconds left_;
  bool armed_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

[[noreturn]] void throw_broken(const std::string& reason) {
  throw base::Error("ENV0003", "the sandbox failed: " + reason,
                    "`tenon doctor` shows what this machine allows");
}

void apply(const Response& response, const Command& command, Outcome& outcome) {
  if (!response.error.empty()) throw_broken(response.error);
  if (WIFSIGNALED(response.wait_status)) outcome.exit.signal = WTERMSIG(response.wait_status);
  if (WIFEXITED(response.wait_status)) outcome.exit.code = WEXITSTATUS(response.wait_status);
  outcome.peak_memory = response.peak_memory;
  if (response.exec_error == 0) return;
  const std::string line = "cannot run '" +
                           base::replace_all(command.arguments.front(), work_folder_mark + "/", "") +
                           "': " + std::generic_category().message(response.exec_error) + "\n";
  if (command.on_log) command.on_log(line);
  outcome.log += line;
}

}  // namespace

Slot::Slot(Backend backend, std::string folder)
    : backend_(backend), folder_(std::move(folder)), keeper_(backend, folder_) {}

std::string Slot::on_disk(std::string_view path) const { return folder_ + base::join(work_folder, path); }

void Slot::prepare(const Layout& layout) {
  // These folders stay, since mounts and Landlock's rules hold on to them.
  for (const std::string& folder : std::exchange(used_, {})) {
    base::empty_folder(folder);
    const auto inner = held_.lower_bound(folder + "/");
    lost_held_folder_ |= inner != held_.end() && base::below(folder, *inner);
  }
  const bool changed = staged_id_ != layout.id;
  if (changed && backend_ != Backend::Namespaces) stage(layout);
  for (const Placement& placement : layout.placements) {
    if (placement.kind != Kind::Writable && placement.kind != Kind::Inputs) continue;
    used_.push_back(folder_ + placement.path);
    if (changed) base::make_folders(used_.back());
  }
  if (lost_held_folder_) held_.clear();
  held_.insert(used_.begin(), used_.end());
  staged_id_ = layout.id;
}

void Slot::stage(const Layout& layout) {
  staged_id_ = 0;
  for (const std::string& path : staged_ | std::views::reverse) std::remove(path.c_str());
  staged_.clear();
  for (const Placement& placement : layout.placements) {
    const std::optional<std::string_view> inner = base::below(work_folder, placement.path);
    if (!inner || inner == output_folder || inner == temp_folder) continue;
    lost_held_folder_ |= placement.kind == Kind::Writable;  // when the stage was last made
    const std::string& path = staged_.emplace_back(folder_ + placement.path);
    if (placement.source.empty()) {
      base::make_folders(path);
    } else if (symlink(placement.source.c_str(), path.c_str()) != 0) {
      base::throw_system_error("create", path);
    }
  }
}

Request Slot::request_for(const Command& command, const Layout& layout, Observing observing) {
  Request request{.layout_id = layout.id,
                  .arguments = command.arguments,
                  .environment = command.environment,
                  .folder = command.folder,
                  .input = command.input,
                  .output = command.output,
                  .own_network = command.is_program,
                  .observing = observing,
                  .is_compiler = command.is_compiler,
                  .has_fixed_paths = command.has_fixed_paths};
  place_work_folder(request.arguments, request.environment,
                    backend_ == Backend::Namespaces ? std::string(work_folder) : on_disk(""));
  if (kept_layouts_.contains(layout.id) && !lost_held_folder_) return request;
  // The kernel allows 100,000 mounts in a namespace, and commonly 1,024 descriptors in a process.
  request.forget_layouts = std::exchange(lost_held_folder_, false) ||
                           kept_placements_ + layout.placements.size() > 80000 || kept_layouts_.size() >= 256;
  if (request.forget_layouts) {
    kept_layouts_.clear();
    kept_placements_ = 0;
  }
  request.layout = layout.placements;
  kept_layouts_.insert(layout.id);
  kept_placements_ += layout.placements.size();
  return request;
}

Outcome Slot::run(const Command& command, View& view, const Layout& layout, Observing observing,
                  Staging& staging) {
  Outcome outcome;
  Log log(command.on_log);
  if (!send_message(keeper_.socket(), encode(request_for(command, layout, observing)),
                    log.take_writing_end().get())) {
    throw_broken("its helper was killed");
  }
  std::optional<Observer> observer;
  int listener = -1;
  Deadline deadline(command.timeout);
  while (true) {
    std::array<pollfd, 3> events{
        {{listener, POLLIN, 0}, {log.fd(), POLLIN, 0}, {keeper_.socket(), POLLIN, 0}}};
    poll(events.data(), events.size(), deadline.poll_timeout());
    if (deadline.has_just_passed()) {
      outcome.exit.timed_out = true;
      keeper_.order(Control::Kill);
    }
    if (observer && (events[0].revents & POLLIN) != 0) {
      observer->serve();
    } else if (events[0].revents != 0) {
      listener = -1;
    }
    if (events[1].revents != 0) log.read_some();
    if (events[2].revents == 0) continue;
    std::optional<Message> message = receive_message(keeper_.socket());
    if (!message) throw_broken("its helper was killed");
    if (message->fds.empty()) {
      if (observer) observer->finish();
      outcome.log = log.finish();
      const Response response = decode_response(message->bytes);
      if (response.exec_error == EACCES) refuse_noexec(folder_);
      apply(response, command, outcome);
      return outcome;
    }
    message->fds.resize(2);
    listener = message->fds[0].get();
    observer.emplace(view, command,
                     Confinement{.backend = backend_,
                                 .observing = observing,
                                 .landlock_version = keeper_.handshake().landlock_version,
                                 .slot = folder_,
                                 .keeper = keeper_.id(),
                                 .listener = std::move(message->fds[0]),
                                 .root = std::move(message->fds[1])},
                     staging, outcome.observation);
  }
}

}  // namespace sandbox
