// Git over the user's own `ssh`, which brings their agent, keys, known hosts and ~/.ssh/config.
// Url has seen to it that neither user, host nor path can pass for an option.
#include "actions/fetch/program/attempts.h"
#include "actions/fetch/program/channel.h"
#include "actions/fetch/program/child.h"
#include "base/path.h"
#include "base/text.h"
#include "base/url.h"

namespace actions {
namespace {

using Words = std::vector<std::string>;

struct SshProgram {
  Words words;
  std::string name;
};

// In git's order. A command is shell text, but our arguments reach it through "$@" and so are not.
SshProgram ssh_program(const GitConfig& config) {
  std::optional<std::string> command = base::environment_variable("GIT_SSH_COMMAND");
  if (!command) command = config.value("core.sshcommand");
  if (command)
    return {{"/bin/sh", "-c", *command + " \"$@\"", "ssh"}, command->substr(0, command->find(' '))};
  const std::string program = base::environment_variable("GIT_SSH").value_or("ssh");
  return {{program}, program};
}

std::string destination(const Url& url) {
  const std::string host = url.host.starts_with('[') ? url.host.substr(1, url.host.size() - 2) : url.host;
  return url.login.empty() ? host : base::percent_decoded(url.user()) + "@" + host;
}

// Always quoted, and in this way, since git-shell and hosting services parse nothing else.
std::string remote_command(const Url& url) {
  std::string path = url.decoded_path();
  if (!url.is_bare && path.starts_with("/~")) path.erase(0, 1);
  return "git-upload-pack '" + base::replace_all(base::replace_all(path, "'", "'\\''"), "!", "'\\!'") + "'";
}

class SshChannel : public Channel {
 public:
  SshChannel(const FetchSettings& settings, const GitConfig& config, const Url& url)
      : settings_(settings),
        url_(url),
        child_(command(config), {"GIT_PROTOCOL=version=2"}, settings.timeout) {}

  // A flush tells a server that waits for a request that none will come.
  ~SshChannel() override { child_.write("0000"); }

  void greet(const Reader& read) override {
    receive(read);
    greeted_ = true;
  }

  void ask(const std::string& request, const Reader& read) override {
    child_.write(request);
    receive(read);
  }

 private:
  Words command(const GitConfig& config) const {
    auto [words, name] = ssh_program(config);
    // Only OpenSSH, or a wrapper of it, takes -G; another program may not take our options either.
    Words probe = words;
    base::append(probe, Words{"-G", destination(url_)});
    if (base::basename(name) == "ssh" || output_of(probe, {}, "", settings_.timeout))
      base::append(words, Words{"-o", "BatchMode=yes", "-o", "SendEnv=GIT_PROTOCOL"});
    if (!url_.port.empty()) base::append(words, Words{"-p", url_.port});
    base::append(words, Words{destination(url_), remote_command(url_)});
    return words;
  }

  void receive(const Reader& read) {
    while (const std::optional<std::string> chunk = child_.read()) {
      if (chunk->empty()) fail();
      if (read(*chunk)) return;
    }
    throw stalled(url_, settings_);
  }

  [[noreturn]] void fail() {
    const int status = child_.finish();
    const std::string errors = child_.errors();
    const Words lines = base::split(errors, "\r\n");
    // The cause comes last, after banners and warnings.
    const Words last(lines.size() > 2 ? lines.end() - 2 : lines.begin(), lines.end());
    const std::string cause = last.empty() ? "ssh ended with status " + std::to_string(status)
                                           : one_line(base::join_words(last, " "));
    if (greeted_ || base::contains(errors, "kex_exchange_identification") ||
        base::contains(errors, "Connection reset")) {
      throw TransientError(url_, "the transfer was cut short: " + cause);
    }
    const std::string by_hand =
        "`ssh " + (url_.port.empty() ? "" : "-p " + url_.port + " ") + destination(url_) + "`";
    std::string help = "check the URL, and that " + by_hand + " connects";
    if (base::contains(errors, "Host key verification failed")) {
      help = "run " + by_hand + " once, and check the host's key; Tenon never accepts one for you";
    } else if (base::contains(errors, "Permission denied")) {
      help =
          "load a key that the server knows with `ssh-add`, or name it in ~/.ssh/config; Tenon never prompts";
    } else if (status == 127) {
      help = "install ssh here and git on the server, or use an https URL";
    }
    throw unreachable(url_, cause, help);
  }

  const FetchSettings& settings_;
  Url url_;
  Child child_;
  bool greeted_ = false;
};

}  // namespace

std::unique_ptr<Channel> ssh_channel(const FetchSettings& settings, const GitConfig& config, const Url& url) {
  return std::make_unique<SshChannel>(settings, config, url);
}

}  // namespace actions
