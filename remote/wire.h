// The protocol between Tenon and its helper `tenon-remote`, over a Unix stream socket.
//
// Many threads of Tenon wait for the network at once, and a slow request must not hold back a quick one. So
// each request has an id, and replies come in any order. No file's content crosses the socket: the helper
// reads what it uploads from disk, and writes what it downloads where Tenon says.
//
// A frame is its length, as 8 bytes in this machine's order, and then that many bytes. Those are fields in
// the encoding of base/bytes.h, where a number, flag or enum is a LEB128 varint, a text is its length and
// bytes, a digest is 32 bytes, and a list is its count and items:
//
//   request   verb, id, and then the verb's arguments (see `Verb`)
//   reply     id, bytes downloaded so far, bytes uploaded so far, and the result as one text
//
// An empty result is a miss. A request with id 0 gets no reply, and a reply with id 0 is a warning for the
// user. Arguments and results are made of these records:
//
//   Blob            digest, size
//   RemoteFile      Blob, path, executable, source
//   RemoteEntry     list of RemoteFile, note
//   RemoteCommand   arguments, environment, output_files, output_folders, timeout in ms
//   RemoteOutcome   list of RemoteFile, list of (path, target), folders, log, exit_code, timed_out
//   RemoteCheck     url, works, detail
//   Handshake       cache_url, executor_url, instance, ca_file, certificate_file, key_file, scratch, then
//                   cache_headers, executor_headers and platform as lists of (name, value), then
//                   cache_may_use_certificate, timeout in ms
//
// Thousands of commands share one list of inputs, so KeepList sends a list once and Execute names it by id.
// The helper exits when the socket closes. There is no version, since both programs come from one build.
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
  Finish,    // -> nothing, once the uploads are done
  Check,     // -> RemoteChecks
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
void write(base::Writer& out, const Handshake& handshake);
void write(base::Writer& out, const Blob& blob);
void write(base::Writer& out, const RemoteFile& file);
void write(base::Writer& out, const RemoteEntry& entry);
void write(base::Writer& out, const RemoteCommand& command);
void write(base::Writer& out, const RemoteOutcome& outcome);
void write(base::Writer& out, const RemoteCheck& check);

void read(base::Reader& in, uint64_t& number);
void read(base::Reader& in, Handshake& handshake);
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
