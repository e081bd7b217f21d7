#include "remote/program/grpc_call.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <array>
#include <semaphore>

#include "base/file.h"
#include "remote/program/messages.h"
#include "remote/program/server.h"

namespace remote {
namespace {

constexpr uint64_t bytes_per_timeout = 256 << 10;
constexpr uint64_t most_extra_timeouts = 4;
constexpr int most_large_calls = 8;
constexpr size_t connections_for_long_calls = 64;

struct Connection {
  std::shared_ptr<grpc::Channel> channel;  // null until its first call
  size_t calls = 0;
  std::atomic<Clock::time_point> progressed{};
};

std::shared_ptr<grpc::Channel> open_channel(const Endpoint& endpoint) {
  std::shared_ptr<grpc::ChannelCredentials> credentials = grpc::InsecureChannelCredentials();
  if (endpoint.is_secure) {
    const auto text_of = [](const std::string& file) {
      return file.empty() ? "" : base::read_file(file).value_or("");
    };
    credentials = grpc::SslCredentials({.pem_root_certs = text_of(endpoint.tls.ca_file),
                                        .pem_private_key = text_of(endpoint.tls.key),
                                        .pem_cert_chain = text_of(endpoint.tls.certificate)});
  }
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(largest_message);
  arguments.SetUserAgentPrefix("tenon");
  // Retrying is Health's business, and its pauses are shorter than gRPC's wait before it connects again.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  // Otherwise all channels to one server share a connection.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // With the scheme spelt out, a host called `unix` is only a host.
  return grpc::CreateCustomChannel("dns:///" + endpoint.authority, credentials, arguments);
}

std::chrono::milliseconds asked_pause_in(const reapi::Status& status) {
  for (const reapi::Any& detail : status.details()) {
    reapi::RetryInfo info;
    if (!detail.type_url().ends_with("/google.rpc.RetryInfo") || !info.ParseFromString(detail.value()))
      continue;
    const reapi::Duration& delay = info.retry_delay();
    return std::clamp(std::chrono::seconds(delay.seconds()), {}, longest_asked_pause) +
           std::chrono::ceil<std::chrono::milliseconds>(std::chrono::nanoseconds(delay.nanos()));
  }
  return {};
}

}  // namespace

Fault fault_of_status(const reapi::Status& status) {
  const int code = status.code();
  constexpr std::array names{
      "OK",        "CANCELLED",      "UNKNOWN",           "INVALID_ARGUMENT",   "DEADLINE_EXCEEDED",
      "NOT_FOUND", "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION",
      "ABORTED",   "OUT_OF_RANGE",   "UNIMPLEMENTED",     "INTERNAL",           "UNAVAILABLE",
      "DATA_LOSS", "UNAUTHENTICATED"};
  std::string reason =
      static_cast<size_t>(code) < names.size() ? names[code] : "status " + std::to_string(code);
  if (!status.message().empty()) reason += ": " + status.message();
  switch (code) {
    case rpc::Cancelled:
    case rpc::Unknown:
    case rpc::DeadlineExceeded:
    case rpc::ResourceExhausted:
    case rpc::Aborted:
    case rpc::Internal:
    case rpc::Unavailable: {
      Fault fault(Fault::Kind::Transient, reason, code);
      fault.is_busy = code == rpc::ResourceExhausted || code == rpc::Unavailable;
      fault.asked_pause = asked_pause_in(status);
      return fault;
    }
    case rpc::PermissionDenied:
    case rpc::Unimplemented:
    case rpc::Unauthenticated:
      return {Fault::Kind::Permanent, reason, code};
    default:
      return {Fault::Kind::Single, reason, code};
  }
}

struct GrpcChannel::State {
  Connection& take_connection(CallLength length) {
    const std::lock_guard lock(mutex);
    Connection& connection = length == CallLength::Short
                                 ? for_short_calls
                                 : *std::ranges::min_element(for_long_calls, {}, &Connection::calls);
    if (!connection.channel) connection.channel = open_channel(endpoint);
    ++connection.calls;
    return connection;
  }

  void release(Connection& connection) {
    const std::lock_guard lock(mutex);
    --connection.calls;
  }

  const Endpoint& endpoint;
  Health& health;
  std::string metadata;
  std::mutex mutex;
  Connection for_short_calls;
  std::array<Connection, connections_for_long_calls> for_long_calls;
  std::counting_semaphore<most_large_calls> large_calls{most_large_calls};
};

GrpcChannel::GrpcChannel(const Endpoint& endpoint, Health& health, std::string metadata)
    : state_(new State{endpoint, health, std::move(metadata)}) {}

GrpcChannel::~GrpcChannel() = default;

struct GrpcCall::State {
  State(GrpcChannel::State& channel, Use use, uint64_t bytes, CallLength length)
      : channel(channel), connection(channel.take_connection(length)), use(use), expected(bytes) {}

  bool is_large() const { return expected >= bytes_per_timeout; }

  void extend_deadline() {
    const auto extra = static_cast<int>(std::min(expected / bytes_per_timeout, most_extra_timeouts));
    deadline = Clock::now() + channel.health.timeout() * (1 + extra);
  }

  void count(uint64_t bytes) {
    if ((moved + bytes) / least_progress != moved / least_progress) {
      extend_deadline();
      connection.progressed = Clock::now();
    }
    moved += bytes;
  }

  // A call that has sent nothing yet may be waiting for a stream, behind others that make progress.
  bool is_in_moving_queue() const {
    return !has_started && Clock::now() - connection.progressed.load() < channel.health.timeout();
  }

  // Waits for the one operation that is under way, and says whether it succeeded.
  bool await() {
    void* tag = nullptr;
    bool succeeded = false;
    try {
      do {
        if (!channel.health.allows(use)) throw Health::abandoned();
        if (Clock::now() < deadline || is_in_moving_queue()) continue;
        if (!check) throw channel.health.stalled();
        check();
        extend_deadline();
      } while (queue.AsyncNext(&tag, &succeeded, std::chrono::system_clock::now() + poll_interval) !=
               grpc::CompletionQueue::GOT_EVENT);
    } catch (...) {
      context.TryCancel();
      queue.Next(&tag, &succeeded);  // the operation still points into our caller's frame
      throw;
    }
    return succeeded;
  }

  GrpcChannel::State& channel;
  Connection& connection;
  Use use;
  uint64_t expected;
  uint64_t moved = 0;
  Clock::time_point began;
  Clock::time_point deadline;
  std::function<void()> check;
  bool has_started = false;
  bool is_finished = false;
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream;
};

GrpcCall::GrpcCall(GrpcChannel& channel, Use use, const std::string& method, uint64_t bytes,
                   CallLength length) {
  GrpcChannel::State& shared = *channel.state_;
  if (!shared.endpoint.flaw.empty()) throw Fault(Fault::Kind::Permanent, shared.endpoint.flaw);
  state_ = std::make_unique<State>(shared, use, bytes, length);
  State& call = *state_;
  call.context.AddMetadata("build.bazel.remote.execution.v2.requestmetadata-bin", shared.metadata);
  for (const auto& [name, value] : shared.endpoint.headers) call.context.AddMetadata(name, value);
  // The headers then leave with the first message, and starting is no operation to wait for.
  call.context.set_initial_metadata_corked(true);
  if (call.is_large()) shared.large_calls.acquire();
  call.began = Clock::now();
  call.extend_deadline();
  call.stream = grpc::GenericStub(call.connection.channel).PrepareCall(&call.context, method, &call.queue);
  call.stream->StartCall(nullptr);
}

GrpcCall::~GrpcCall() {
  if (!state_->is_finished) state_->context.TryCancel();
  if (state_->is_large()) state_->channel.large_calls.release();
  state_->channel.release(state_->connection);
}

void GrpcCall::on_silence(std::function<void()> check) { state_->check = std::move(check); }

bool GrpcCall::write(const std::string& message, bool is_last) {
  const grpc::Slice slice(message);
  const grpc::ByteBuffer buffer(&slice, 1);
  grpc::WriteOptions options;
  if (is_last) options.set_last_message();
  state_->stream->Write(buffer, options, this);
  const bool is_sent = state_->await();
  // Its time counts from when it got a stream.
  if (!std::exchange(state_->has_started, true)) {
    state_->began = Clock::now();
    state_->extend_deadline();
  }
  if (!is_sent) return false;
  state_->channel.health.bytes_up += message.size();
  state_->count(message.size());
  return true;
}

std::optional<std::string> GrpcCall::read() {
  grpc::ByteBuffer buffer;
  state_->stream->Read(&buffer, this);
  if (!state_->await()) return std::nullopt;
  std::vector<grpc::Slice> slices;
  std::string message;
  if (buffer.Dump(&slices).ok()) {
    message.reserve(buffer.Length());
    for (const grpc::Slice& slice : slices)
      message.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  }
  state_->channel.health.bytes_down += message.size();
  state_->count(message.size());
  return message;
}

void GrpcCall::finish() {
  grpc::Status status;
  state_->stream->Finish(&status, this);
  state_->await();
  state_->is_finished = true;
  // gRPC makes up UNAVAILABLE itself for a server that it cannot reach.
  const bool is_from_server = status.error_code() != grpc::StatusCode::UNAVAILABLE ||
                              state_->connection.channel->GetState(false) == GRPC_CHANNEL_READY;
  if (is_from_server) {
    state_->connection.progressed = Clock::now();
    state_->channel.health.note_answer(state_->use, state_->began, state_->moved);
  }
  if (status.ok()) return;
  reapi::Status whole;
  if (!whole.ParseFromString(status.error_details())) whole.Clear();
  whole.set_code(status.error_code());
  whole.set_message(status.error_message());
  Fault fault = fault_of_status(whole);
  fault.is_busy = fault.is_busy && is_from_server;
  throw Fault(fault);
}

}  // namespace remote
