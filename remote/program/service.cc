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

Service::Service(const wire::Handshake& greeting, const Health::Warn& warn) {
  const RemoteSettings& settings = greeting.settings;
  if (!settings.executor_url.empty()) {
    farm_ = std::make_shared<GrpcServer>(executor_endpoint(settings), settings.patience, warn);
    executor_.emplace(*farm_, settings.platform);
  }
  if (settings.cache_url.empty()) return;
  if (settings.cache_url == settings.executor_url) {
    cache_ = farm_;
    return;
  }
  Endpoint endpoint = cache_endpoint(settings);
  if (endpoint.is_grpc) {
    cache_ = std::make_shared<GrpcServer>(std::move(endpoint), settings.patience, warn);
  } else {
    cache_ = std::make_shared<HttpServer>(std::move(endpoint), settings.patience, warn);
  }
  if (!farm_ || greeting.scratch.empty()) return;
  // What one of them made or holds may be needed by the other without ever having been needed here.
  const auto lender = [this](std::vector<Download>& downloads) { fetch(downloads); };
  cache_->borrow_from(lender, greeting.scratch);
  farm_->borrow_from(lender, greeting.scratch);
}

std::optional<RemoteEntry> Service::get(const base::Digest& key) {
  std::optional<RemoteEntry> entry;
  attempt(cache_.get(), Use::Read, [&] { entry = get_entry(*cache_, key); });
  return entry;
}

void Service::put(const base::Digest& key, const RemoteEntry& entry) {
  attempt(cache_.get(), Use::Write, [&] { put_entry(*cache_, key, entry); });
}

bool Service::has_files(const std::vector<RemoteFile>& files) {
  bool has_all = false;
  attempt(cache_.get(), Use::Write, [&] { has_all = cache_->has_files(Use::Write, files); });
  return has_all;
}

void Service::fetch(std::vector<Download>& downloads) {
  const auto is_from_farm = [&](const Download& download) {
    const std::lock_guard lock(mutex_);
    return made_on_farm_.contains(download.blob.digest);
  };
  std::vector<Server*> sources{cache_.get()};
  const bool has_outputs = std::ranges::any_of(downloads, is_from_farm);
  if (farm_ != cache_) sources.insert(has_outputs ? sources.begin() : sources.end(), farm_.get());
  // A gap is put down to the server that should have had the blob, and only if the other cannot fill it.
  std::vector<std::optional<Fault>> gaps(downloads.size());
  std::vector<Server*> blamed(downloads.size());
  for (Server* server : sources) {
    if (std::ranges::none_of(downloads, is_absent)) return;
    const bool is_farm = server != cache_.get();
    // An output is a part of its execution, and is wanted even where the same server's cache was given up.
    const bool executes =
        server == farm_.get() && (is_farm || (has_outputs && server->health().allows(Use::Execute)));
    const Use use = executes ? Use::Execute : Use::Read;
    attempt(server, use, [&] {
      server->receive(use, downloads);
      for (size_t at = 0; at < downloads.size(); ++at) {
        if (!is_absent(downloads[at]) || (farm_ != cache_ && is_farm != is_from_farm(downloads[at])))
          continue;
        gaps[at] = fault_of(downloads[at]);
        blamed[at] = server;
      }
    });
  }
  for (size_t at = 0; at < downloads.size(); ++at) {
    if (!gaps[at] || !is_absent(downloads[at])) continue;
    return blamed[at]->health().note_failure(is_from_farm(downloads[at]) ? Use::Execute : Use::Read,
                                             *gaps[at]);
  }
}

std::optional<RemoteOutcome> Service::execute(const RemoteCommand& command,
                                              const std::vector<std::shared_ptr<InputList>>& inputs) {
  std::optional<RemoteOutcome> outcome;
  attempt(farm_.get(), Use::Execute, [&] { outcome = executor_->run(command, inputs); });
  if (!outcome) return std::nullopt;
  const std::lock_guard lock(mutex_);
  for (const RemoteFile& file : outcome->files) made_on_farm_.insert(file.blob.digest);
  return outcome;
}

void Service::finish() {
  attempt(cache_.get(), Use::Read, [&] { cache_->confirm_misses(Use::Read); });
}

std::vector<RemoteCheck> Service::check() {
  std::vector<RemoteCheck> checks;
  if (cache_) checks.push_back(check_of(*cache_, Use::Read));
  if (farm_) checks.push_back(check_of(*farm_, Use::Execute));
  return checks;
}

RemoteTraffic Service::traffic() const {
  RemoteTraffic sum;
  for (Server* server : {cache_.get(), farm_ == cache_ ? nullptr : static_cast<Server*>(farm_.get())}) {
    if (server == nullptr) continue;
    sum.down += server->health().bytes_down;
    sum.up += server->health().bytes_up;
  }
  return sum;
}

}  // namespace remote
