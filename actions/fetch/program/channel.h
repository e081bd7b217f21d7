// A way to a server's git-upload-pack: it carries bytes, and knows nothing of what they say.
// Faults are PKG0007, and TransientError where another try may work.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "actions/fetch/program/git_config.h"
#include "actions/fetch/program/settings.h"
#include "actions/fetch/program/url.h"

namespace actions {

class Channel {
 public:
  // Takes the next bytes of an answer, and says whether the answer is now complete.
  using Reader = std::function<bool(std::string_view)>;

  Channel() = default;
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  virtual ~Channel() = default;

  // Connects, asks for version 2 of the protocol, and reads what the server says first.
  virtual void greet(const Reader& read) = 0;
  virtual void ask(const std::string& request, const Reader& read) = 0;
  // Words of the server, without any secret of ours that it repeats.
  virtual std::string redacted(std::string_view text) const { return std::string(text); }
};

std::unique_ptr<Channel> http_channel(const FetchSettings& settings, const GitConfig& config, const Url& url);
std::unique_ptr<Channel> ssh_channel(const FetchSettings& settings, const GitConfig& config, const Url& url);

}  // namespace actions
