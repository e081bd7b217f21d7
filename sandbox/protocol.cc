#include "sandbox/protocol.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "base/bytes.h"

namespace sandbox {
namespace {

// A message's length, with room for the descriptors that travel beside it.
struct Header {
  uint64_t size = 0;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(2 * sizeof(int))> control{};
  iovec data{&size, sizeof size};
  msghdr message{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

}  // namespace

std::string_view name_of(Backend backend) {
  constexpr std::string_view names[] = {"namespaces", "landlock", "none"};
  return names[static_cast<size_t>(backend)];
}

std::string encode(const Handshake& handshake) {
  return base::Writer()
      .text(handshake.error)
      .text(handshake.observer_error)
      .number(handshake.landlock_version)
      .bytes();
}

Handshake decode_handshake(std::string_view bytes) {
  base::Reader reader(bytes);
  return {std::string(reader.text()), std::string(reader.text()), static_cast<int>(reader.number())};
}

std::string encode(const Request& request) {
  base::Writer writer;
  writer.number(request.layout_id).number(request.layout.size());
  for (const Placement& placement : request.layout) {
    writer.choice(placement.kind).text(placement.path).text(placement.source);
  }
  writer.flag(request.forget_layouts)
      .texts(request.arguments)
      .texts(request.environment)
      .text(request.folder)
      .text(request.input)
      .text(request.output);
  return writer.flag(request.own_network)
      .choice(request.observing)
      .flag(request.is_compiler)
      .flag(request.has_fixed_paths)
      .bytes();
}

Request decode_request(std::string_view bytes) {
  base::Reader reader(bytes);
  Request request;
  request.layout_id = reader.number();
  request.layout.resize(reader.count());
  for (Placement& placement : request.layout) {
    placement = {reader.choice(Placement::Kind::Processes), std::string(reader.text()),
                 std::string(reader.text())};
  }
  request.forget_layouts = reader.flag();
  request.arguments = reader.texts();
  request.environment = reader.texts();
  request.folder = reader.text();
  request.input = reader.text();
  request.output = reader.text();
  request.own_network = reader.flag();
  request.observing = reader.choice(Observing::Not);
  request.is_compiler = reader.flag();
  request.has_fixed_paths = reader.flag();
  return request;
}

std::string encode(const Response& response) {
  return base::Writer()
      .number(response.wait_status)
      .number(response.exec_error)
      .text(response.error)
      .number(response.peak_memory)
      .bytes();
}

Response decode_response(std::string_view bytes) {
  base::Reader reader(bytes);
  return {static_cast<int>(reader.number()), static_cast<int>(reader.number()), std::string(reader.text()),
          reader.number()};
}

bool send_message(int socket, std::string_view bytes, int first_fd, int second_fd) {
  Header header;
  header.size = bytes.size();
  std::array<int, 2> fds{};
  size_t count = 0;
  for (const int fd : {first_fd, second_fd}) {
    if (fd >= 0) fds[count++] = fd;
  }
  auto* rights = reinterpret_cast<cmsghdr*>(header.control.data());
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(count * sizeof(int));
  std::memcpy(CMSG_DATA(rights), fds.data(), count * sizeof(int));
  header.message.msg_controllen = count == 0 ? 0 : CMSG_SPACE(count * sizeof(int));
  std::array<iovec, 2> parts{header.data, {const_cast<char*>(bytes.data()), bytes.size()}};
  header.message.msg_iov = parts.data();
  header.message.msg_iovlen = parts.size();
  ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(socket, &header.message, MSG_NOSIGNAL));
  // A stop of the process cuts a long message short.
  for (sent -= sizeof header.size; sent >= 0;) {
    bytes.remove_prefix(sent);
    if (bytes.empty()) return true;
    sent = TEMP_FAILURE_RETRY(send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
  }
  return false;
}

std::optional<Message> receive_message(int socket) {
  Header header;
  if (TEMP_FAILURE_RETRY(recvmsg(socket, &header.message, MSG_CMSG_CLOEXEC)) != sizeof header.size) {
    return std::nullopt;
  }
  Message message;
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&header.message)) {
    for (size_t at = 0; CMSG_LEN(at) < rights->cmsg_len; at += sizeof(int)) {
      int fd = -1;
      std::memcpy(&fd, CMSG_DATA(rights) + at, sizeof fd);
      message.fds.emplace_back(fd);
    }
  }
  if ((header.message.msg_flags & MSG_CTRUNC) != 0) return std::nullopt;
  message.bytes.resize(header.size);
  for (size_t at = 0; at < message.bytes.size();) {
    const ssize_t size = TEMP_FAILURE_RETRY(recv(socket, &message.bytes[at], message.bytes.size() - at, 0));
    if (size <= 0) return std::nullopt;
    at += size;
  }
  return message;
}

}  // namespace sandbox
