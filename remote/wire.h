// What Tenon and `tenon-remote` say to each other over their socket.
//
// A request is a verb, an id and a body. A reply is an id, the traffic so far and a body, which is empty for
// a miss. Replies come in any order. Id 0 marks a request that needs no reply, and a reply that is a warning.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "remote/client.h"

namespace remote::wire {

constexpr int helper_socket_fd = 3;

enum class Verb : uint8_t {
  Start,     // Handshake; always the first
  Get,       // key -> RemoteEntry
  Put,       // key, RemoteEntry
  HasFiles,  // RemoteFiles -> whether the cache has them all
  Fetch,     // a prefix, Blobs -> for each, whether it now lies at the prefix followed by its position
  KeepList,  // a list's id, RemoteFiles
  DropList,  // a list's id
  Execute,   // the ids of the inputs, RemoteCommand without them -> RemoteOutcome
  Finish,
  Check,  // -> RemoteChecks
};

struct Handshake {
  RemoteSettings settings;
  std::string scratch;  // empty if the store cannot be written
};

// False once the other side is gone. Two threads must not send at once.
bool send_frame(int socket, std::string_view head, std::string_view body);

class FrameReader {
 public:
  explicit FrameReader(int socket) : socket_(socket) {}

  // Valid until the next call. Nullopt once the other side is gone.
  std::optional<std::string_view> next();

 private:
  bool fill(size_t size);

  int socket_;
  std::string buffer_;
  size_t start_ = 0;
  size_t end_ = 0;
};

void write(base::Writer& out, uint64_t number);
void write(base::Writer& out, const Handshake& greeting);
void write(base::Writer& out, const Blob& blob);
void write(base::Writer& out, const RemoteFile& file);
void write(base::Writer& out, const RemoteEntry& entry);
void write(base::Writer& out, const RemoteCommand& command);
void write(base::Writer& out, const RemoteOutcome& outcome);
void write(base::Writer& out, const RemoteCheck& check);

void read(base::Reader& in, uint64_t& number);
void read(base::Reader& in, Handshake& greeting);
void read(base::Reader& in, Blob& blob);
void read(base::Reader& in, RemoteFile& file);
void read(base::Reader& in, RemoteEntry& entry);
void read(base::Reader& in, RemoteCommand& command);
void read(base::Reader& in, RemoteOutcome& outcome);
void read(base::Reader& in, RemoteCheck& check);

template <class Item>
void write(base::Writer& out, const std::vector<Item>& items) {
  out.number(items.size());
  for (const Item& item : items) write(out, item);
}

template <class Item>
void read(base::Reader& in, std::vector<Item>& items) {
  items.resize(in.count());
  for (Item& item : items) read(in, item);
}

template <class Value>
std::string encode(const Value& value) {
  base::Writer out;
  write(out, value);
  return out.bytes();
}

template <class Value>
Value take(base::Reader& in) {
  Value value{};
  read(in, value);
  return value;
}

}  // namespace remote::wire
