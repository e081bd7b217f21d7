// tenon-remote: speaks to remote servers for one run of Tenon. See remote/wire.h.
// The main thread never waits for anything but the socket, so it sees at once when Tenon is gone.

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <map>

#include "remote/program/service.h"
#include "remote/program/threads.h"

namespace remote {
namespace {

using wire::Verb;

template <class Value>
std::string encode_hit(const std::optional<Value>& value) {
  return value ? wire::encode(*value) : "";
}

class Dispatcher {
 public:
  explicit Dispatcher(const wire::Handshake& handshake)
      : service_(handshake, [this](const std::string& line) { reply(0, line); }) {}

  void handle(Verb verb, uint64_t id, base::Reader& in) {
    switch (verb) {
      case Verb::Start:
        return;
      case Verb::Get:
        return answer(id, [this, key = in.digest()] { return encode_hit(service_.get(key)); });
      case Verb::Put: {
        const base::Digest key = in.digest();
        return uploads_.add([this, key, entry = wire::take<RemoteEntry>(in)] { service_.put(key, entry); });
      }
      case Verb::HasFiles:
        return answer(id, [this, files = wire::take<std::vector<RemoteFile>>(in)]() -> std::string {
          return base::Writer().flag(service_.has_files(files)).bytes();
        });
      case Verb::Fetch: {
        const std::string prefix(in.text());
        return answer(
            id, [this, prefix, blobs = wire::take<std::vector<Blob>>(in)] { return fetch(prefix, blobs); });
      }
      case Verb::KeepList: {
        const uint64_t list = in.number();
        lists_[list] = std::make_shared<InputList>(wire::take<std::vector<RemoteFile>>(in));
        return;
      }
      case Verb::DropList:
        lists_.erase(in.number());
        return;
      case Verb::Execute: {
        std::vector<std::shared_ptr<InputList>> inputs;
        for (const uint64_t list : wire::take<std::vector<uint64_t>>(in)) inputs.push_back(lists_.at(list));
        return answer(id, [this, inputs, command = wire::take<RemoteCommand>(in)] {
          return encode_hit(service_.execute(command, inputs));
        });
      }
      case Verb::Finish:
        return answer(id, [this] {
          uploads_.wait_until_idle();
          service_.finish();
          return std::string();
        });
      case Verb::Check:
        return answer(id, [this] { return wire::encode(service_.check()); });
    }
  }

 private:
  std::string fetch(const std::string& prefix, const std::vector<Blob>& blobs) {
    std::vector<Download> downloads;
    downloads.reserve(blobs.size());
    for (const Blob& blob : blobs) downloads.push_back({blob, prefix + std::to_string(downloads.size())});
    service_.fetch(downloads);
    base::Writer out;
    for (const Download& download : downloads) out.flag(download.state == Download::State::Here);
    return out.bytes();
  }

  void answer(uint64_t id, std::function<std::string()> request) {
    calls_.add([this, id, request = std::move(request)] { reply(id, request()); });
  }

  void reply(uint64_t id, const std::string& body) {
    const std::lock_guard lock(mutex_);
    const RemoteTraffic traffic = service_.traffic();
    base::Writer out;
    out.number(id).number(traffic.down).number(traffic.up).flag(traffic.has_lost_uploads).text(body);
    wire::send_frame(wire::helper_socket_fd, out.bytes(), {});
  }

  std::mutex mutex_;
  Service service_;
  std::map<uint64_t, std::shared_ptr<InputList>> lists_;
  ThreadPool calls_{1024};  // Tenon has a thread waiting for each, so it sets the real limit
  ThreadPool uploads_{32};
};

void allow_many_files() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

[[noreturn]] void serve() {
  std::signal(SIGPIPE, SIG_IGN);
  allow_many_files();
  wire::FrameReader frames(wire::helper_socket_fd);
  std::optional<Dispatcher> dispatcher;
  while (const std::optional<std::string_view> frame = frames.next()) {
    base::Reader in(*frame);
    const Verb verb = in.choice(Verb::Check);
    const uint64_t id = in.number();
    if (!dispatcher) dispatcher.emplace(wire::take<wire::Handshake>(in));
    dispatcher->handle(verb, id, in);
  }
  if (!dispatcher) std::fputs("tenon-remote is started by tenon, not by hand\n", stderr);
  // Other threads are still at work, so nothing may be destroyed.
  _exit(dispatcher ? 0 : 2);
}

}  // namespace
}  // namespace remote

int main() { remote::serve(); }
