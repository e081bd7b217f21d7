#include "remote/program/service.h"

#include <algorithm>

#include "base/diagnostic.h"
#include "remote/program/entries.h"
#include "remote/program/http_server.h"

namespace remote {
namespace {

void attempt(Server* server, Use use, const std::function<void()>& request) {
  if (server == nullptr || !server->health().allows(use)) return;
  try {
    request();
    server->health().note_success(use);
  } catch (const Fault& fault) {
    server->health().note_failure(use, fault);
  } catch (const base::Error&) {
    // A file of ours changed, or our disk is full. Neither is the server's fault.
  }
}

bool is_absent(const Download& download) { return download.state != Download::State::Here; }

RemoteCheck check_of(Server& server, Use use) {
  try {
    return {server.endpoint().shown, true, server.describe(use)};
  } catch (const std::exception& error) {
    return {server.endpoint().shown, false, server.health().printable(error.what())};
  }
}

}  // namespace

Service::Service(const wire::Handshake& handshake, const Health::Warn& warn) {
  const RemoteSettings& settings = handshake.settings;
  if (!settings.executor_url.empty()) {
    executor_server_ = std::make_shared<GrpcServer>(executor_endpoint(settings), settings.timeout, warn);
    executor_.emplace(*executor_server_, settings.platform);
  }
  if (settings.cache_url.empty()) return;
  if (settings.cache_url == settings.executor_url) {
    cache_ = executor_server_;
    return;
  }
  Endpoint endpoint = cache_endpoint(settings);
  if (endpoint.is_grpc) {
    cache_ = std::make_shared<GrpcServer>(std::move(endpoint), settings.timeout, warn);
  } else {
    cache_ = std::make_shared<HttpServer>(std::move(endpoint), settings.timeout, warn);
  }
  if (!executor_server_ || handshake.scratch.empty()) return;
  // What one of them made or holds may be needed by the other without ever having been needed here.
  const auto lender = [this](std::vector<Download>& downloads) { fetch(downloads); };
  cache_->borrow_from(lender, handshake.scratch);
  executor_server_->borrow_from(lender, handshake.scratch);
}

std::optional<RemoteEntry> Service::get(const base::Digest& key) {
  std::optional<RemoteEntry> entry;
  attempt(cache_.get(), Use::Read, [&] { entry = get_entry(*cache_, key); });
  return entry;
}

void Service::put(const base::Digest& key, const RemoteEntry& entry) {
  bool is_taken = false;
  attempt(cache_.get(), Use::Write, [&] {
    put_entry(*cache_, key, entry);
    is_taken = true;
  });
  if (!is_taken) has_lost_uploads_ = true;
}

bool Service::has_files(const std::vector<RemoteFile>& files) {
  bool has_all = false;
  attempt(cache_.get(), Use::Write, [&] { has_all = cache_->has_files(Use::Write, files); });
  return has_all;
}

void Service::fetch(std::vector<Download>& downloads) {
  const auto is_from_executor = [&](const Download& download) {
    const std::lock_guard lock(mutex_);
    return made_by_executor_.contains(download.blob.digest);
  };
  std::vector<Server*> sources{cache_.get()};
  const bool has_outputs = std::ranges::any_of(downloads, is_from_executor);
  if (executor_server_ != cache_)
    sources.insert(has_outputs ? sources.begin() : sources.end(), executor_server_.get());
  // A gap is put down to the server that should have had the blob, and only if the other cannot fill it.
  std::vector<std::optional<Fault>> gaps(downloads.size());
  std::vector<Server*> blamed(downloads.size());
  for (Server* server : sources) {
    if (std::ranges::none_of(downloads, is_absent)) return;
    const bool is_executor = server != cache_.get();
    // An output is a part of its execution, and is wanted even where the same server's cache was given up.
    const bool executes = server == executor_server_.get() &&
                          (is_executor || (has_outputs && server->health().allows(Use::Execute)));
    const Use use = executes ? Use::Execute : Use::Read;
    attempt(server, use, [&] {
      server->receive(use, downloads);
      for (size_t at = 0; at < downloads.size(); ++at) {
        if (!is_absent(downloads[at]) ||
            (executor_server_ != cache_ && is_executor != is_from_executor(downloads[at])))
          continue;
        gaps[at] = fault_of(downloads[at]);
        blamed[at] = server;
      }
    });
  }
  for (size_t at = 0; at < downloads.size(); ++at) {
    if (!gaps[at] || !is_absent(downloads[at])) continue;
    return blamed[at]->health().note_failure(is_from_executor(downloads[at]) ? Use::Execute : Use::Read,
                                             *gaps[at]);
  }
}

std::optional<RemoteOutcome> Service::execute(const RemoteCommand& command,
                                              const std::vector<std::shared_ptr<InputList>>& inputs) {
  std::optional<RemoteOutcome> outcome;
  attempt(executor_server_.get(), Use::Execute, [&] { outcome = executor_->run(command, inputs); });
  if (!outcome) return std::nullopt;
  const std::lock_guard lock(mutex_);
  for (const RemoteFile& file : outcome->files) made_by_executor_.insert(file.blob.digest);
  return outcome;
}

void Service::finish() {
  attempt(cache_.get(), Use::Read, [&] { cache_->confirm_misses(Use::Read); });
}

std::vector<RemoteCheck> Service::check() {
  std::vector<RemoteCheck> checks;
  if (cache_) checks.push_back(check_of(*cache_, Use::Read));
  if (executor_server_) checks.push_back(check_of(*executor_server_, Use::Execute));
  return checks;
}

RemoteTraffic Service::traffic() const {
  RemoteTraffic sum{.has_lost_uploads = has_lost_uploads_};
  for (Server* server :
       {cache_.get(), executor_server_ == cache_ ? nullptr : static_cast<Server*>(executor_server_.get())}) {
    if (server == nullptr) continue;
    sum.down += server->health().bytes_down;
    sum.up += server->health().bytes_up;
  }
  return sum;
}

}  // namespace remote
