#include "remote/client.h"

#include <unistd.h>

#include <atomic>
#include <map>
#include <mutex>

#include "base/diagnostic.h"
#include "base/path.h"
#include "base/stamp.h"
#include "base/url.h"
#include "remote/claims.h"
#include "remote/helper_link.h"
#include "remote/wire.h"

namespace remote {
namespace {

using FileList = std::vector<RemoteFile>;
using wire::Verb;

std::string scratch_of(const cache::Store& store) {
  try {
    return store.scratch();
  } catch (const base::Error&) {
    return {};
  }
}

template <class Value>
std::optional<Value> decoded(const std::string& reply) {
  if (reply.empty()) return std::nullopt;
  base::Reader in(reply);
  return wire::take<Value>(in);
}

}  // namespace

struct Client::State {
  struct KnownList {
    std::weak_ptr<const FileList> list;
    uint64_t id = 0;
  };

  State(RemoteSettings given, cache::Store& store, std::function<void(const std::string&)> warn)
      : settings(std::move(given)),
        store(store),
        scratch(scratch_of(store)),
        helper({settings, scratch}, std::move(warn)) {}

  FileList with_sources(FileList files) const {
    for (RemoteFile& file : files) {
      if (file.source.empty()) file.source = store.blob_path(file.blob.digest);
    }
    return files;
  }

  // Sends the lists that the helper has not seen, and lets it drop those that no command can name again.
  std::vector<uint64_t> ids_of(const std::vector<std::shared_ptr<const FileList>>& inputs) {
    const std::lock_guard lock(lists_mutex);
    std::erase_if(lists, [&](const auto& entry) {
      const bool is_gone = entry.second.list.expired();
      if (is_gone) helper.tell(Verb::DropList, wire::encode(entry.second.id));
      return is_gone;
    });
    std::vector<uint64_t> ids;
    for (const auto& list : inputs) {
      if (!list) continue;
      KnownList& known = lists[list.get()];
      if (known.id == 0) {
        known = {list, ++last_list_id};
        helper.tell(Verb::KeepList, wire::encode(known.id) + wire::encode(with_sources(*list)));
      }
      ids.push_back(known.id);
    }
    return ids;
  }

  bool download(const std::vector<Blob>& blobs) {
    const std::string prefix = base::join(scratch, base::unique_name() + "-");
    const std::string reply =
        helper.ask(Verb::Fetch, base::Writer().text(prefix).bytes() + wire::encode(blobs));
    if (reply.empty()) return false;
    base::Reader in(reply);
    bool has_all = true;
    for (size_t at = 0; at < blobs.size(); ++at) {
      const std::string path = prefix + std::to_string(at);
      has_all &= in.flag() && store.take_blob(path) == blobs[at].digest;
      unlink(path.c_str());
    }
    return has_all;
  }

  const RemoteSettings settings;
  cache::Store& store;
  const std::string scratch;
  HelperLink helper;
  std::atomic<bool> is_interrupted = false;
  Claims downloads;
  std::mutex lists_mutex;
  std::map<const FileList*, KnownList> lists;
  uint64_t last_list_id = 0;
};

Client::Client(RemoteSettings settings, cache::Store& store, std::function<void(const std::string&)> warn)
    : state_(std::make_unique<State>(std::move(settings), store, std::move(warn))) {}

Client::~Client() = default;

std::optional<RemoteEntry> Client::get(const base::Digest& key) {
  if (state_->settings.cache_url.empty()) return std::nullopt;
  return decoded<RemoteEntry>(state_->helper.ask(Verb::Get, base::Writer().digest(key).bytes()));
}

void Client::put(const base::Digest& key, RemoteEntry entry) {
  if (state_->settings.cache_url.empty()) return;
  entry.files = state_->with_sources(std::move(entry.files));
  state_->helper.tell(Verb::Put, base::Writer().digest(key).bytes() + wire::encode(entry));
}

bool Client::has_files(const RemoteEntry& entry) {
  const std::string reply = state_->helper.ask(Verb::HasFiles, wire::encode(entry.files));
  return !reply.empty() && base::Reader(reply).flag();
}

bool Client::fetch(const std::vector<Blob>& blobs) try {
  if (state_->is_interrupted) return false;
  cache::Store& store = state_->store;
  std::vector<Blob> absent;
  std::vector<base::Digest> digests;
  for (const Blob& blob : blobs) {
    // Some servers cannot serve the empty blob.
    if (blob.size == 0 && store.put_blob("") != blob.digest) return false;
    if (store.has_blob(blob.digest)) {
      if (base::stamp_of(store.blob_path(blob.digest).c_str()).size != blob.size) return false;
      continue;
    }
    state_->downloads.forget(blob.digest);
    absent.push_back(blob);
    digests.push_back(blob.digest);
  }
  if (absent.empty()) return true;
  if (state_->scratch.empty()) return false;
  if (state_->settings.cache_url.empty() && state_->settings.executor_url.empty()) return false;
  return state_->downloads.ensure(digests, [&](const std::vector<size_t>& taken) {
    std::vector<Blob> ours;
    ours.reserve(taken.size());
    for (const size_t at : taken) ours.push_back(absent[at]);
    return state_->download(ours);
  });
} catch (const base::Error&) {
  return false;  // the step then runs here, and meets the same full disk where it can be reported
}

std::optional<RemoteOutcome> Client::execute(const RemoteCommand& command) {
  if (state_->settings.executor_url.empty()) return std::nullopt;
  const std::string request = wire::encode(state_->ids_of(command.inputs)) + wire::encode(command);
  return decoded<RemoteOutcome>(state_->helper.ask(Verb::Execute, request));
}

void Client::finish() {
  if (state_->helper.has_started()) state_->helper.ask(Verb::Finish, {});
}

void Client::interrupt() {
  state_->is_interrupted = true;
  state_->helper.close();
}

RemoteTraffic Client::traffic() const { return state_->helper.traffic(); }

std::vector<RemoteCheck> Client::check() {
  std::vector<RemoteCheck> unchecked;
  for (const std::string& url : {state_->settings.cache_url, state_->settings.executor_url}) {
    if (!url.empty())
      unchecked.push_back({base::without_credentials(url), false, "tenon-remote does not run"});
  }
  if (unchecked.empty()) return {};
  return decoded<std::vector<RemoteCheck>>(state_->helper.ask(Verb::Check, {})).value_or(unchecked);
}

}  // namespace remote
