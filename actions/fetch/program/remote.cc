#include "actions/fetch/program/remote.h"

#include <fmt/core.h>

#include <charconv>

#include "actions/fetch/program/attempts.h"
#include "base/text.h"

namespace actions {
namespace {

constexpr const char* flush = "0000";
constexpr const char* delimiter = "0001";
// A million refs take 100 MiB.
constexpr uint64_t most_listing_bytes = uint64_t{512} << 20;

// The server understood, and said no.
struct Refusal : base::Error {
  explicit Refusal(const base::Error& error) : base::Error(error) {}
};

std::string packet(const std::string& line) { return fmt::format("{:04x}{}\n", line.size() + 5, line); }

// Cuts an answer into packets, each of which begins with its size in four hexadecimal digits.
class Packets {
 public:
  // Takes a packet, or nullopt for a flush, and says whether the answer is complete.
  using Handler = std::function<bool(std::optional<std::string_view>)>;

  Packets(const Url& url, const Channel& channel, uint64_t limit, Handler handle)
      : url_(url), channel_(channel), limit_(limit), handle_(std::move(handle)) {}

  bool operator()(std::string_view chunk) {
    received_ += chunk.size();
    if (received_ > limit_) throw too_large(url_);
    pending_ += chunk;
    std::string_view rest = pending_;
    while (rest.size() >= 4) {
      size_t size = 0;
      const char* digits = &rest.front();
      if (std::from_chars(digits, digits + 4, size, 16).ptr != digits + 4) {
        throw unreachable(url_, "the answer is not in git's protocol",
                          "check the URL; over ssh, the account's start-up files must print nothing");
      }
      if (size > rest.size()) break;
      if (size == 0 && handle_(std::nullopt)) return true;
      if (size > 4) take(rest.substr(4, size - 4));
      rest.remove_prefix(std::max<size_t>(size, 4));
    }
    pending_.erase(0, pending_.size() - rest.size());
    return false;
  }

 private:
  void take(std::string_view data) {
    if (data.starts_with("ERR ") || data.starts_with('\3')) {
      const std::string words = one_line(channel_.redacted(data.substr(data.starts_with('\3') ? 1 : 4)));
      throw Refusal(unreachable(url_, "the server says: " + words, "check the URL, and your access to it"));
    }
    handle_(data);
  }

  const Url& url_;
  const Channel& channel_;
  uint64_t limit_;
  Handler handle_;
  std::string pending_;
  uint64_t received_ = 0;
};

// "ID NAME", where version 0 peels a tag in a line "ID NAME^{}" and version 2 with a word "peeled:ID".
void add_ref(std::string_view line, Refs& refs) {
  const std::vector<std::string> words = base::split(line, " \n");
  if (words.size() < 2 || !is_object_id(words[0])) return;
  const std::string& name = words[1];
  if (name != "HEAD" && !name.starts_with("refs/heads/") && !name.starts_with("refs/tags/")) return;
  if (name.ends_with("^{}")) {
    if (const auto tag = refs.find(name.substr(0, name.size() - 3)); tag != refs.end())
      tag->second.commit = words[0];
    return;
  }
  Ref& ref = refs[name] = {words[0], words[0]};
  for (const std::string& word : words) {
    if (word.starts_with("peeled:") && is_object_id(word.substr(7))) ref.commit = word.substr(7);
  }
}

}  // namespace

void Remote::with_connection(const std::function<void()>& work) {
  if (settings_.offline) throw not_cached(url_);
  with_retries(settings_, [&] {
    try {
      if (!channel_) connect();
      work();
    } catch (...) {
      channel_.reset();
      throw;
    }
  });
}

void Remote::connect() {
  channel_ = (url_.is_http() ? http_channel : ssh_channel)(settings_, config_, url_);
  is_version_2_ = false;
  capabilities_.clear();
  Refs refs;
  bool in_preamble = false;  // over HTTP, a comment with a flush of its own
  channel_->greet(Packets(url_, *channel_, most_listing_bytes, [&](std::optional<std::string_view> line) {
    if (!line) return !std::exchange(in_preamble, false);
    in_preamble = line->starts_with("# service=");
    std::string_view offered;
    if (line->starts_with("version 2")) {
      is_version_2_ = true;
    } else if (is_version_2_) {
      offered = line->substr(line->starts_with("fetch=") ? 6 : 0);
    } else {
      const size_t end = line->find('\0');
      add_ref(line->substr(0, end), refs);
      if (end != std::string_view::npos) offered = line->substr(end + 1);
    }
    for (const std::string& word : base::split(offered, " \n")) capabilities_.insert(word);
    return false;
  }));
  if (offers("object-format=sha256")) {
    throw unreachable(url_, "the repository names its objects by SHA-256, which Tenon cannot read",
                      "use an archive of it, through `url`");
  }
  if (!is_version_2_ && !refs_) refs_ = std::move(refs);
}

void Remote::list_refs() {
  std::string request = packet("command=ls-refs") + delimiter + packet("peel");
  for (const char* prefix : {"HEAD", "refs/heads/", "refs/tags/"})
    request += packet(std::string("ref-prefix ") + prefix);
  Refs refs;
  channel_->ask(request + flush,
                Packets(url_, *channel_, most_listing_bytes, [&](std::optional<std::string_view> line) {
                  if (line) add_ref(*line, refs);
                  return !line;
                }));
  refs_ = std::move(refs);
}

const Refs& Remote::refs() {
  if (refs_) return *refs_;
  with_connection([&] {
    if (!refs_) list_refs();
  });
  return *refs_;
}

// The server's progress messages are left on, since they show that it is alive while it packs.
std::string Remote::pack_request(const std::set<ObjectId>& wanted, Extent extent) const {
  const bool shallow = extent == Extent::Snapshot && offers("shallow");
  const bool filtered = extent == Extent::Commits && offers("filter");
  std::string request;
  std::string chosen;
  if (is_version_2_) {
    request = packet("command=fetch") + delimiter + packet("ofs-delta");
  } else {
    chosen = offers("side-band-64k") ? " side-band-64k" : " side-band";
    if (offers("ofs-delta")) chosen += " ofs-delta";
    if (shallow) chosen += " shallow";
    if (filtered) chosen += " filter";
  }
  for (const ObjectId& id : wanted) request += packet("want " + id + std::exchange(chosen, ""));
  if (shallow) request += packet("deepen 1");
  if (filtered) request += packet("filter tree:0");
  return is_version_2_ ? request + packet("done") + flush : request + flush + packet("done");
}

void Remote::fetch(const std::set<ObjectId>& wanted, Extent extent, Repository& into) {
  if (wanted.empty()) return;
  Progress progress(settings_);
  const auto receive = [&](const Repository::Consumer& consume) {
    uint64_t size = 0;
    channel_->ask(pack_request(wanted, extent),
                  Packets(url_, *channel_, most_transfer_bytes, [&](std::optional<std::string_view> data) {
                    if (!data) return size > 0;  // a flush also ends the list of shallow commits
                    if (data->starts_with('\1') && data->size() > 1) {
                      consume(data->substr(1));
                      progress.report(size += data->size() - 1, 0);
                    }
                    return false;
                  }));
  };
  try {
    with_connection([&] {
      try {
        into.add_pack(receive);
      } catch (const ObjectFault& fault) {
        throw TransientError(url_, std::string("the server sent a damaged pack: ") + fault.what());
      }
      if (!is_version_2_) channel_.reset();  // such a server hangs up after one pack
    });
  } catch (const Refusal&) {
    // A server may offer filters and still forbid this one.
    if (extent != Extent::Commits || !offers("filter")) throw;
    fetch(wanted, Extent::Everything, into);
  }
}

bool Remote::fetch_by_id(const ObjectId& commit, Repository& into) {
  refs();
  if (!is_version_2_ && !offers("allow-reachable-sha1-in-want") && !offers("allow-tip-sha1-in-want"))
    return false;
  try {
    fetch({commit}, Extent::Snapshot, into);
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

}  // namespace actions
