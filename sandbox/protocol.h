// What Tenon and a keeper say to each other.
//
// A keeper is the small process that stands behind one job slot. It is isolated once, and then starts one
// command after another, ending every process of each before the next. It outlives Tenon only for as long
// as that takes, however Tenon ends.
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

// Each is what remains when the one before cannot do its work without changing what the step does.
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
};

// The last message about a command. Before it comes an empty one with the observer's descriptor and,
// under namespaces, the sandbox's root.
struct Ending {
  int wait_status = 0;
  int exec_error = 0;
  std::string error;  // the sandbox itself failed
};

// Single bytes on a pipe of their own, which any thread may write at any time.
enum class Control : char { Kill = 'k', Pause = 'p', Resume = 'r' };

inline constexpr int keeper_socket_fd = 3;
inline constexpr int keeper_control_fd = 4;

std::string encode(const Handshake& handshake);
std::string encode(const Request& request);
std::string encode(const Ending& ending);
Handshake decode_greeting(std::string_view bytes);
Request decode_request(std::string_view bytes);
Ending decode_ending(std::string_view bytes);

struct Message {
  std::string bytes;
  std::vector<base::Fd> fds;
};

// Passes the descriptors that are not -1. It allocates nothing, and is false when the peer is gone.
bool send_message(int socket, std::string_view bytes, int first_fd = -1, int second_fd = -1);
std::optional<Message> receive_message(int socket);

}  // namespace sandbox
