// Git's "smart" HTTP: a GET for the greeting, then a POST for each request.
#include "actions/fetch/program/attempts.h"
#include "actions/fetch/program/channel.h"
#include "actions/fetch/program/http.h"
#include "actions/fetch/program/logins.h"
#include "base/text.h"
#include "base/url.h"

namespace actions {
namespace {

constexpr std::string_view greeting_path = "/info/refs";

class HttpChannel : public Channel {
 public:
  HttpChannel(const FetchSettings& settings, const GitConfig& config, const Url& url)
      : config_(config),
        source_(url),
        logins_(url, &config),
        base_(logins_.first()),
        client_(settings, config.http_options(url)) {
    while (base_.path.ends_with('/')) base_.path.pop_back();
  }

  // Later requests go where this one was redirected to.
  void greet(const Reader& read) override {
    while (true) {
      try {
        return settle_at(send(greeting(), read).url);
      } catch (const LoginNeeded& refusal) {
        settle_at(refusal.url());
        if (!take_login()) throw;
      }
    }
  }

  void ask(const std::string& request, const Reader& read) override {
    while (true) {
      try {
        send(post(request), read);
        return;
      } catch (const LoginNeeded& refusal) {
        if (refusal.url().origin() != base_.origin() || !take_login()) throw;
      }
    }
  }

  std::string redacted(std::string_view text) const override {
    std::string safe(text);
    for (const std::string& secret : base::split(base_.login, ":"))
      safe = base::replace_all(safe, base::percent_decoded(secret), "***");
    return safe;
  }

 private:
  HttpRequest request_for(std::string_view path) const {
    // Some hosts speak git's protocol only to an agent whose name begins so.
    HttpRequest request{.url = base_,
                        .shown = source_,
                        .headers = {"User-Agent: git/2.0 (tenon)", "Git-Protocol: version=2"},
                        .secret_headers = config_.extra_headers(base_)};
    request.url.path += path;
    return request;
  }

  HttpRequest greeting() const {
    HttpRequest request = request_for(greeting_path);
    request.url.query += std::string(base_.query.empty() ? "?" : "&") + "service=git-upload-pack";
    request.headers.emplace_back("Pragma: no-cache");
    return request;
  }

  HttpRequest post(const std::string& body) const {
    HttpRequest request = request_for("/git-upload-pack");
    request.headers.insert(request.headers.end(),
                           {"Content-Type: application/x-git-upload-pack-request",
                            "Accept: application/x-git-upload-pack-result", "Expect:"});
    request.body = body;
    return request;
  }

  HttpAnswer send(const HttpRequest& request, const Reader& read) {
    bool complete = false;
    bool is_git = false;
    HttpAnswer answer = client_.send(request, [&](const HttpAnswer& so_far, std::string_view chunk) {
      is_git = so_far.content_type.starts_with("application/x-git-upload-pack-");
      if (!is_git) throw no_repository(so_far);
      if (!complete) complete = read(chunk);
    });
    if (!is_git && !request.body) throw no_repository(answer);
    if (!complete) throw TransientError(source_, "the transfer was cut short");
    return answer;
  }

  base::Error no_repository(const HttpAnswer& answer) const {
    if (base::contains(answer.content_type, "html")) {
      return unreachable(source_, "it gave a web page, not a git repository",
                         "use the URL that `git clone` takes; a login page may also be in the way");
    }
    return unreachable(source_, "the server does not speak git's smart HTTP protocol",
                       "use the URL that `git clone` takes, over ssh if the server only serves plain files");
  }

  void settle_at(const Url& greeted) {
    if (!greeted.path.ends_with(greeting_path)) return;
    const std::string query = greeted.origin() == base_.origin() ? base_.query : "";
    base_ = greeted;
    base_.path.resize(base_.path.size() - greeting_path.size());
    base_.query = query;
  }

  bool take_login() {
    const std::optional<Url> with_login = logins_.next(base_);
    if (with_login) base_ = *with_login;
    return with_login.has_value();
  }

  const GitConfig& config_;
  Url source_;
  Logins logins_;
  Url base_;
  HttpClient client_;
};

}  // namespace

std::unique_ptr<Channel> http_channel(const FetchSettings& settings, const GitConfig& config,
                                      const Url& url) {
  return std::make_unique<HttpChannel>(settings, config, url);
}

}  // namespace actions
