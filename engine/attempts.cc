#include "engine/attempts.h"

#include <algorithm>
#include <csignal>
#include <cstring>

namespace engine {
namespace {

const ReportRequest* fitting_request(const KeyedAction& keyed) {
  for (const ReportRequest& request : keyed.action.policy.report_requests) {
    for (const ResolvedInput& input : keyed.inputs) {
      if (std::ranges::count(keyed.action.policy.program_files, input.input->path) == 0) continue;
      const base::MappedFile file(input.source);
      const std::string_view bytes = file.bytes();
      if (!bytes.empty() &&
          memmem(bytes.data(), bytes.size(), request.mark.data(), request.mark.size()) != nullptr)
        return &request;
    }
  }
  return nullptr;
}

// Whether a program could end so because it does not know an argument. An uncaught exception aborts.
bool may_be_refusal(const Result& result) {
  if (!result.failure) return true;
  const sandbox::Exit& exit = result.failure->exit;
  return !exit.timed_out && (exit.signal == 0 || exit.signal == SIGABRT);
}

// A hundred attempts must not hold gigabytes.
std::string end_of(std::string log) {
  constexpr size_t most_bytes = size_t{1} << 20;
  return log.size() <= most_bytes ? std::move(log)
                                  : "[output left out]\n" + log.substr(log.size() - most_bytes);
}

}  // namespace

void Attempts::ask_for_report(KeyedAction& keyed) {
  if (!std::exchange(has_looked_, true)) {
    request_ = fitting_request(keyed);
    lacks_report_ = request_ != nullptr && request_->diverts_log && policy_.streams_log;
    if (lacks_report_) request_ = nullptr;
  }
  if (request_ == nullptr) return;
  base::append(keyed.more_arguments, request_->arguments);
  base::append(keyed.more_environment, request_->environment);
}

bool Attempts::need_another(Execution& execution) {
  Result& result = execution.result;
  takes_arguments_ |= execution.wrote_report;
  if (request_ != nullptr && !request_->arguments.empty() && !takes_arguments_ && may_be_refusal(result)) {
    request_ = nullptr;
    return true;
  }
  if (result.failure) {
    if (result.failure->fault || failed_.size() >= policy_.retries) return false;
    failed_.push_back({result.failure->exit, end_of(std::move(result.log)), std::move(result.report)});
    return true;
  }
  if (result.skipped || run_ >= policy_.repeat) return false;
  ++run_;
  return true;
}

bool Attempts::conclude(Result& result) {
  if (result.failure) result.failure->run = run_;
  result.failed_attempts = failed_;
  return !result.skipped && failed_.empty() && !lacks_report_;
}

}  // namespace engine
