// What a git server answers when it is asked for its refs. A pack comes in the same packets, and is libgit2's
// to read.
#include <fmt/core.h>

#include "actions/fetch/program/attempts.h"
#include "actions/fetch/program/remote.h"
#include "fuzz/target.h"

namespace tenon::fuzz {
namespace {

std::string_view unsent;
size_t chunk_size = 1;

// Takes the place of the network. A `|` ends an answer.
class Recital : public actions::Channel {
 public:
  void greet(const Reader& read) override {
    std::string_view answer = unsent.substr(0, unsent.find('|'));
    unsent.remove_prefix(std::min(answer.size() + 1, unsent.size()));
    for (; !answer.empty(); answer.remove_prefix(std::min(chunk_size, answer.size()))) {
      if (read(answer.substr(0, chunk_size))) return;
    }
    throw base::Error("PKG0007", "the server hung up");
  }
  void ask(const std::string& /*request*/, const Reader& read) override { greet(read); }
};

Samples samples() {
  const auto packet = [](const std::string& line) { return fmt::format("{:04x}{}", line.size() + 4, line); };
  const std::string id(40, 'a');
  return {packet("# service=git-upload-pack\n") + "0000" + packet(id + " HEAD" + '\0' + "shallow filter\n") +
              packet(id + " refs/tags/v1\n") + packet(id + " refs/tags/v1^{}\n") + "0000",
          packet("version 2\n") + packet("fetch=shallow\n") + "0000|" +
              packet(id + " refs/tags/v1 peeled:" + id + "\n") + "0000"};
}

std::optional<std::string> listing(std::string_view bytes, size_t at_a_time) try {
  static const actions::FetchSettings settings;
  static const actions::GitConfig config = (actions::start_libgit2(), actions::GitConfig(settings.timeout));
  unsent = bytes;
  chunk_size = at_a_time;
  actions::Remote remote(settings, config, {});
  std::string text;
  for (const auto& [name, ref] : remote.refs()) {
    require(actions::is_object_id(ref.commit), "a ref leads to an id");
    text += name + ref.commit;
  }
  return text;
} catch (const base::Error& error) {
  require(error.diagnostic().message.find_first_of("\x1b\r\n") == std::string::npos,
          "a server cannot steer the terminal");
  return std::nullopt;
}

bool read(std::string_view bytes) {
  const std::optional<std::string> whole = listing(bytes, bytes.size());
  require(listing(bytes, 3) == whole, "it does not matter how an answer is cut");
  return whole.has_value();
}

const bool added = add_target("git_protocol", {samples, read});

}  // namespace
}  // namespace tenon::fuzz

std::unique_ptr<actions::Channel> actions::http_channel(const FetchSettings& /*settings*/,
                                                        const GitConfig& /*config*/, const Url& /*url*/) {
  return std::make_unique<tenon::fuzz::Recital>();
}

std::unique_ptr<actions::Channel> actions::ssh_channel(const FetchSettings& settings, const GitConfig& config,
                                                       const Url& url) {
  return http_channel(settings, config, url);
}
