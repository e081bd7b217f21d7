// The protocol between Tenon and a keeper.
//
// A keeper (`tenon-keeper`) is the small process behind one job slot. It is isolated once, and then starts
// one command after another, ending every process of each before the next. It outlives Tenon only for as long
// as that takes, however Tenon ends.
//
// The design follows from three needs:
// - Descriptors must cross in both directions, so messages go over a Unix stream socket (descriptor 3).
// - Any thread must be able to stop a command while another is in the middle of a message, so orders go
//   over a second socket (descriptor 4), one `Control` byte each. The end of that socket counts as Kill.
// - A layout can have thousands of placements, and many commands share it. So the keeper keeps each layout
//   under its id, and Tenon sends the placements only the first time.
//
// The conversation:
//
//   keeper -> Tenon   Handshake   once; after one with an error, the keeper exits
//   Tenon -> keeper   Request     with one descriptor, for the command's standard output and error
//   keeper -> Tenon   (empty)     with the seccomp listener and, under namespaces, the sandbox's root
//   keeper -> Tenon   Response    without descriptors, once all of the command's processes are gone
//
// The last three repeat until Tenon closes the socket. The empty message comes only for a command that is
// observed, and Tenon tells it from a Response by its descriptors.
//
// A message is its length, as 8 bytes in this machine's order, and then that many bytes. Up to two
// descriptors come with the length, as SCM_RIGHTS. The bytes are fields in the encoding of base/bytes.h,
// where a number, flag or enum is a LEB128 varint, a text is its length and bytes, and a list is its count
// and items:
//
//   Handshake   error, observer_error, landlock_version
//   Request     layout_id, list of (kind, path, source), forget_layouts, arguments, environment, folder,
//               input, output, own_network, observing, is_compiler, has_fixed_paths
//   Response    wait_status, exec_error, error, peak_memory
//
// There is no version, since both programs come from one build and no message is stored.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace sandbox {

enum class Backend : uint8_t { Namespaces, Landlock, None };

std::string_view name_of(Backend backend);

// From the best to the last resort. Tenon takes the next one if observing would change what the command does.
enum class Observing : uint8_t {
  WithTracer,     // see sandbox/signal_guard.h
  WithoutTracer,  // the run counts only if no signal interrupted a trapped call
  Not,
};

// One step of making a view appear. A folder comes before what it holds.
struct Placement {
  enum class Kind : uint8_t { Folder, Link, ReadFile, ReadFolder, Device, Writable, Inputs, Processes };
  Kind kind = Kind::Folder;
  std::string path;    // absolute, as the action sees it
  std::string source;  // on disk, or a link's target; nothing for what lies in the slot's own folder
};

// The keeper's first message. Without an error it is ready.
struct Handshake {
  std::string error;
  std::string observer_error;  // why commands will run unobserved
  int landlock_version = 0;
};

struct Request {
  uint64_t layout_id = 0;
  std::vector<Placement> layout;  // sent only when the keeper does not have it
  bool forget_layouts = false;    // all the earlier ones
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  std::string folder;  // to start in, relative to the work folder
  std::string input;
  std::string output;
  bool own_network = false;
  Observing observing = Observing::Not;
  bool is_compiler = false;
  bool has_fixed_paths = false;
};

// The last message about a command.
struct Response {
  int wait_status = 0;
  int exec_error = 0;
  std::string error;         // the sandbox itself failed
  uint64_t peak_memory = 0;  // see Outcome
};

// Single bytes on a socket of their own, which any thread may write at any time.
enum class Control : char { Kill = 'k', Pause = 'p', Resume = 'r' };

inline constexpr int keeper_socket_fd = 3;
inline constexpr int keeper_control_fd = 4;

std::string encode(const Handshake& handshake);
std::string encode(const Request& request);
std::string encode(const Response& response);
Handshake decode_handshake(std::string_view bytes);
Request decode_request(std::string_view bytes);
Response decode_response(std::string_view bytes);

struct Message {
  std::string bytes;
  std::vector<base::Fd> fds;
};

// Passes the descriptors that are not -1. It allocates nothing, and is false when the peer is gone.
bool send_message(int socket, std::string_view bytes, int first_fd = -1, int second_fd = -1);
std::optional<Message> receive_message(int socket);

}  // namespace sandbox
