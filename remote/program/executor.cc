#include "remote/program/executor.h"

#include <algorithm>
#include <map>
#include <set>

#include "remote/program/messages.h"
#include "remote/program/outcome.h"

namespace remote {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

constexpr int queued_stage = 2;
// In units of the server's timeout.
constexpr int longest_standstill = 6;
constexpr int longest_run = 60;

void set_platform(reapi::Platform* message, const Pairs& platform) {
  for (const auto& [name, value] : platform) {
    reapi::Platform::Property* property = message->add_properties();
    property->set_name(name);
    property->set_value(value);
  }
}

Upload encode_command(const RemoteCommand& command, const Pairs& platform) {
  reapi::Command message;
  for (const std::string& word : command.arguments) message.add_arguments(word);
  std::map<std::string, std::string> variables;
  for (const std::string& variable : command.environment) {
    const size_t equals = variable.find('=');
    if (equals != std::string::npos) variables[variable.substr(0, equals)] = variable.substr(equals + 1);
  }
  for (const auto& [name, value] : variables) {
    reapi::Command::EnvironmentVariable* variable = message.add_environment_variables();
    variable->set_name(name);
    variable->set_value(value);
  }
  // Servers before version 2.1 read the first two lists, and later ones the third.
  std::set<std::string> files(command.output_files.begin(), command.output_files.end());
  std::set<std::string> folders(command.output_folders.begin(), command.output_folders.end());
  for (const std::string& path : files) message.add_output_files(path);
  for (const std::string& path : folders) message.add_output_directories(path);
  files.merge(folders);
  for (const std::string& path : files) message.add_output_paths(path);
  if (!platform.empty()) set_platform(message.mutable_platform(), platform);
  return Upload::of_bytes(message.SerializeAsString());
}

Upload encode_action(const RemoteCommand& command, const Blob& words, const Blob& root,
                     const Pairs& platform) {
  reapi::Action message;
  set_digest(message.mutable_command_digest(), words);
  set_digest(message.mutable_input_root_digest(), root);
  // Whole seconds, since some servers drop the rest and would read half a second as no limit.
  if (command.timeout.count() > 0)
    message.mutable_timeout()->set_seconds(std::chrono::ceil<std::chrono::seconds>(command.timeout).count());
  if (!platform.empty()) set_platform(message.mutable_platform(), platform);
  return Upload::of_bytes(message.SerializeAsString());
}

// The protocol asks for the first. Bazel's worker says the second, and justbuild the third.
bool may_mean_missing_input(int code) {
  return code == rpc::FailedPrecondition || code == rpc::NotFound || code == rpc::Internal;
}

}  // namespace

struct ExecutionService::Operation {
  Clock::duration longest_wait;
  reapi::Operation latest;
  bool is_queued = false;
  Clock::time_point since = Clock::now();  // when it entered or left the queue
};

ExecutionService::ExecutionService(GrpcServer& server, Pairs platform)
    : server_(server), platform_(std::move(platform)) {
  std::ranges::sort(platform_);
}

RemoteOutcome ExecutionService::run(const RemoteCommand& command,
                                    const std::vector<std::shared_ptr<InputList>>& inputs) {
  server_.require(Use::Execute);
  std::vector<std::shared_ptr<InputFolder>> trees;
  trees.reserve(inputs.size());
  for (const auto& list : inputs) trees.push_back(list->root());
  std::vector<const Upload*> own;
  const std::shared_ptr<InputFolder> root = merge(trees, own);
  const Upload words = encode_command(command, platform_);
  const Upload action = encode_action(command, words.blob, root->message.blob, platform_);
  own.insert(own.end(), {&words, &action});

  if (std::optional<RemoteOutcome> known = look_up(command, action.blob)) return std::move(*known);
  for (bool is_second = false;; is_second = true) {
    const uint64_t era = server_.era();
    std::vector<const Upload*> uploads = own;
    for (const auto& list : inputs) {
      if (list->sent_in != era) list->add_uploads(uploads);
    }
    server_.send(Use::Execute, uploads);
    for (const auto& list : inputs) list->sent_in = era;
    try {
      const reapi::ExecuteResponse response = execute(command, action.blob);
      RemoteOutcome outcome = read_outcome(server_, command, response.result());
      outcome.timed_out = response.status().code() == rpc::DeadlineExceeded;
      if (outcome.timed_out && outcome.exit_code == 0) outcome.exit_code = -1;
      return outcome;
    } catch (const Fault& fault) {
      if (is_second || !may_mean_missing_input(fault.code)) throw;
      if (server_.era() == era) server_.forget_blobs();
    }
  }
}

// Not every executor looks into its own cache, or notices that a result's blobs are gone.
std::optional<RemoteOutcome> ExecutionService::look_up(const RemoteCommand& command, const Blob& action) try {
  const std::optional<std::string> bytes = server_.get_result(Use::Execute, action);
  if (!bytes) return std::nullopt;
  const auto result = parse<reapi::ActionResult>(*bytes, "result");
  if (result.exit_code() != 0) return std::nullopt;
  RemoteOutcome outcome = read_outcome(server_, command, result);
  if (!server_.has_files(Use::Execute, outcome.files)) return std::nullopt;
  return outcome;
} catch (const Fault& fault) {
  const bool is_closed = fault.code == rpc::Unimplemented || fault.code == rpc::PermissionDenied;
  if (fault.kind != Fault::Kind::Single && !is_closed) throw;
  return std::nullopt;
}

reapi::ExecuteResponse ExecutionService::execute(const RemoteCommand& command, const Blob& action) {
  reapi::ExecuteRequest request;
  request.set_instance_name(server_.endpoint().instance);
  // Whatever its cache holds has been looked at, and was not good enough.
  request.set_skip_cache_lookup(true);
  set_digest(request.mutable_action_digest(), action);
  const Clock::duration server_timeout = server_.health().timeout();
  Operation operation{command.timeout.count() > 0 ? command.timeout + longest_standstill * server_timeout
                                                  : longest_run * server_timeout};
  reapi::ExecuteResponse response;
  server_.health().retry(Use::Execute, [&] {
    complete(operation, request.SerializeAsString());
    const reapi::Operation done = std::exchange(operation.latest, {});
    last_done_ = Clock::now();
    if (done.error().code() != rpc::Ok) throw fault_of_status(done.error());
    response = parse<reapi::ExecuteResponse>(done.response().value(), "response");
    const reapi::Status& status = response.status();
    if (status.code() == rpc::DeadlineExceeded && command.timeout.count() > 0) return;
    if (status.code() == rpc::Ok && response.has_result()) return;
    if (status.code() == rpc::Ok) throw malformed("response");
    Fault fault = fault_of_status(status);
    // The server's own limit on time would be met again, and the other two may be this command's fault alone.
    if (fault.code == rpc::DeadlineExceeded || fault.code == rpc::Internal || fault.code == rpc::Unknown)
      fault.kind = Fault::Kind::Single;
    throw Fault(fault);
  });
  return response;
}

void ExecutionService::complete(Operation& operation, const std::string& request) {
  while (true) {
    const Clock::time_point began = Clock::now();
    try {
      if (!rejoin(operation)) follow(operation, "Execution/Execute", request);
      return;
    } catch (const Fault& fault) {
      // A proxy cuts every silent stream sooner or later, so that does not use up the few attempts.
      const bool was_cut = fault.kind == Fault::Kind::Transient && fault.asked_pause.count() == 0 &&
                           !operation.latest.name().empty() &&
                           Clock::now() - began > server_.health().timeout();
      if (!was_cut) throw;
      check_time(operation);
    }
  }
}

bool ExecutionService::rejoin(Operation& operation) try {
  if (operation.latest.name().empty()) return false;
  reapi::WaitExecutionRequest request;
  request.set_name(operation.latest.name());
  follow(operation, "Execution/WaitExecution", request.SerializeAsString());
  return true;
} catch (const Fault& fault) {
  if (fault.code != rpc::NotFound && fault.code != rpc::Internal && fault.code != rpc::Unimplemented) throw;
  operation.latest.Clear();
  return false;
}

void ExecutionService::follow(Operation& operation, const std::string& method, const std::string& request) {
  GrpcCall call(server_.channel(), Use::Execute, reapi_method(method), 0, CallLength::Long);
  call.on_silence([&] { check_on(operation); });
  call.write(request, true);
  while (const std::optional<std::string> message = call.read()) {
    operation.latest = parse<reapi::Operation>(*message, "operation");
    // Some servers store the result only after they have sent it, and take a cancelled call for an order to
    // stop.
    if (operation.latest.done()) continue;
    reapi::ExecuteOperationMetadata metadata;
    const bool is_queued =
        metadata.ParseFromString(operation.latest.metadata().value()) && metadata.stage() == queued_stage;
    if (std::exchange(operation.is_queued, is_queued) != is_queued) operation.since = Clock::now();
    check_time(operation);
  }
  try {
    call.finish();
  } catch (const Fault&) {
    if (!operation.latest.done()) throw;
  }
  if (!operation.latest.done())
    throw Fault(Fault::Kind::Transient, "it ended a call before the step was done");
}

void ExecutionService::check_time(const Operation& operation) {
  const Clock::time_point now = Clock::now();
  const Clock::duration standstill = now - std::max(operation.since, last_done_.load());
  if (operation.is_queued && standstill > longest_standstill * server_.health().timeout())
    throw Fault(Fault::Kind::Permanent, "no worker takes steps from its queue");
  if (operation.is_queued || now - operation.since < operation.longest_wait) return;
  // While others end, only this step is stuck.
  throw Fault(standstill < operation.longest_wait ? Fault::Kind::Single : Fault::Kind::Permanent,
              "a step did not end in the time allowed");
}

void ExecutionService::check_on(const Operation& operation) {
  check_time(operation);
  // One question serves all the steps that wait.
  Clock::time_point last = last_ping_;
  const Clock::time_point now = Clock::now();
  if (now - last > server_.health().timeout() && last_ping_.compare_exchange_strong(last, now))
    server_.ping(Use::Execute);
}

}  // namespace remote
