#include "sandbox/socket_broker.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <set>

#include "base/text.h"
#include "sandbox/processes.h"

namespace sandbox {
namespace {

constexpr size_t name_offset = offsetof(sockaddr_un, sun_path);

bool is_abstract(const std::string& name) { return name.starts_with('\0'); }

struct Address {
  explicit Address(const std::string& name)
      : size(name_offset + name.copy(address.sun_path, sizeof address.sun_path) +
             (is_abstract(name) ? 0 : 1)) {}

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address); }
  socklen_t size_to_pass() const { return std::min<socklen_t>(size, sizeof address); }

  sockaddr_un address{AF_UNIX};
  char terminator = 0;  // of a path that fills the address
  socklen_t size;
};

// The address that bind or connect was given. Nullopt if it is no Unix socket's.
std::optional<std::string> read_name(const Tracee& tracee) {
  sockaddr_un address{};
  const auto size = static_cast<socklen_t>(tracee.argument(2));
  if (size < name_offset || size > sizeof address || !tracee.read(tracee.argument(1), &address, size) ||
      address.sun_family != AF_UNIX)
    return std::nullopt;
  const std::string name(address.sun_path, size - name_offset);
  return is_abstract(name) ? name : name.substr(0, name.find('\0'));
}

// As getsockname does.
int write_name(const Tracee& tracee, const std::string& name) {
  const Address address(name);
  socklen_t room = 0;
  const bool written = tracee.read(tracee.argument(2), &room, sizeof room) &&
                       tracee.write(tracee.argument(1), address.get(), std::min(room, address.size)) &&
                       tracee.write(tracee.argument(2), &address.size, sizeof address.size);
  return written ? 0 : EFAULT;
}

int bind_to(int socket, const std::string& name) {
  if (name.size() > sizeof(sockaddr_un::sun_path)) return ENAMETOOLONG;
  const Address address(name);
  return bind(socket, address.get(), address.size_to_pass()) == 0 ? 0 : errno;
}

bool blocks(int socket) { return (fcntl(socket, F_GETFL) & O_NONBLOCK) == 0; }

// EAGAIN if the listener's queue is full.
int connect_at_once(int socket, const std::string& name) {
  const Address address(name);
  const int flags = fcntl(socket, F_GETFL);
  fcntl(socket, F_SETFL, flags | O_NONBLOCK);
  const int error = connect(socket, address.get(), address.size_to_pass()) == 0 ? 0 : errno;
  fcntl(socket, F_SETFL, flags);
  return error;
}

// Ends as the step's own wait would, if the step is traced because a handler of its interrupts calls.
int connect_when_there_is_room(const std::stop_token& stop, int socket, const std::string& name,
                               pid_t thread) {
  int error = EAGAIN;
  while (error == EAGAIN && !stop.stop_requested()) {
    const ThreadStatus status = status_of(thread);
    if (!status.lives || (status.tracer != 0 && (status.deliverable & status.handled) != 0)) return EINTR;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    error = connect_at_once(socket, name);
  }
  return error;
}

}  // namespace

void SocketBroker::serve(const Tracee& tracee, const Resolver& resolve) {
  const int number = tracee.call_number();
  if (number == SYS_socket || number == SYS_socketpair) return create(tracee);
  const std::string link = base::read_link(tracee.start_link({.number = number, .folder = 0})).value_or("");
  const auto found = sockets_.find(link);
  Socket other;  // one of a pair, one that was accepted, or no socket
  Socket& socket = found != sockets_.end() ? found->second : other;
  if (number == SYS_listen) {
    if (!socket.name.empty()) socket.fd = base::Fd();
    notifications_.answer(tracee, std::nullopt);
  } else if (number == SYS_getsockname || number == SYS_getpeername) {
    const std::string& name = number == SYS_getsockname ? socket.name : socket.peer;
    notifications_.answer(tracee, name.empty() ? std::nullopt : Answer(write_name(tracee, name)));
  } else if (!link.starts_with("socket:")) {
    notifications_.answer(tracee, link.empty() ? EBADF : ENOTSOCK);
  } else if (!socket.fd) {
    notifications_.answer(tracee, number == SYS_bind ? EINVAL : EISCONN);
  } else if (number == SYS_bind) {
    notifications_.answer_once(tracee, bind(tracee, socket, resolve));
  } else {
    connect(tracee, socket, resolve);
  }
}

// The filter lets a pair of stream sockets pass.
void SocketBroker::create(const Tracee& tracee) {
  const auto family = static_cast<int>(tracee.argument(0));
  const auto type = static_cast<int>(tracee.argument(1));
  const int kind = type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (family != AF_UNIX || (kind != SOCK_STREAM && kind != SOCK_SEQPACKET)) {
    if (family == AF_UNIX) base::append_new(refused_, std::array{"a Unix datagram socket"});
    if (family == AF_INET || family == AF_INET6) base::append_new(refused_, std::array{"a network socket"});
    notifications_.answer(tracee, EACCES);
    return;
  }
  if (++created_ % 256 == 0) forget_closed();
  base::Fd fd(::socket(AF_UNIX, type | SOCK_CLOEXEC, static_cast<int>(tracee.argument(2))));
  if (!fd) {
    notifications_.answer(tracee, errno);
    return;
  }
  notifications_.answer_with_file(tracee, fd.get(), (type & SOCK_CLOEXEC) != 0);
  const std::string link = base::read_link(link_to(fd)).value_or("");
  sockets_[link] = {std::move(fd)};
}

void SocketBroker::forget_closed() {
  std::set<std::string> open;
  for (const std::string& link : open_files_below(keeper_)) open.insert(base::read_link(link).value_or(""));
  std::erase_if(sockets_, [&](const auto& socket) { return !open.contains(socket.first); });
}

std::string SocketBroker::abstract_name(const std::string& name) {
  std::string& real = abstract_names_[name];
  if (real.empty()) real = '\0' + ("tenon-" + base::unique_name());
  return real;
}

Answer SocketBroker::bind(const Tracee& tracee, Socket& socket, const Resolver& resolve) {
  std::optional<std::string> name = read_name(tracee);
  if (!name) return EINVAL;
  if (name->empty()) name = '\0' + std::to_string(10000 + abstract_names_.size());  // it asks for any name
  int error = 0;
  if (is_abstract(*name)) {
    if (abstract_names_.contains(*name))
      forget_closed();  // or one that the step has closed would keep the name
    error = bind_to(socket.fd.get(), abstract_name(*name));
  } else {
    std::string path = *name;
    if (const Answer refusal = resolve(path)) return refusal;
    const NameInFolder place = files_.open_parent(path);
    error = place.folder ? bind_to(socket.fd.get(), link_to(place.folder) + "/" + place.name) : errno;
  }
  if (error == 0) socket.name = *name;
  return error;
}

void SocketBroker::connect(const Tracee& tracee, Socket& socket, const Resolver& resolve) {
  const std::string name = read_name(tracee).value_or("");
  std::string real = name;
  base::Fd file;
  Answer given;
  if (name.empty()) {
    given = EINVAL;
  } else if (is_abstract(name)) {
    real = abstract_name(name);
  } else if (given = resolve(real); !given) {
    file = files_.open(real, true);
    if (!file) given = errno == EROFS ? ECONNREFUSED : errno;
    real = link_to(file);
  }
  if (!given) given = connect_at_once(socket.fd.get(), real);
  const bool waits = given == EAGAIN && blocks(socket.fd.get());
  if (given != 0 && !waits) return notifications_.answer_once(tracee, given);
  socket.peer = name;
  base::Fd fd = std::exchange(socket.fd, {});
  if (!waits) return notifications_.answer_once(tracee, 0);
  // The observer must go on, for the listener may be waiting for it.
  waits_.emplace_back(
      [this, tracee, real, fd = std::move(fd), file = std::move(file)](const std::stop_token& stop) {
        notifications_.answer(tracee, connect_when_there_is_room(stop, fd.get(), real, tracee.thread()));
      });
}

}  // namespace sandbox
