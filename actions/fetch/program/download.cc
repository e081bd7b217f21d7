#include "actions/fetch/program/download.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "actions/fetch/program/attempts.h"
#include "actions/fetch/program/http.h"
#include "actions/fetch/program/logins.h"
#include "actions/fetch/program/progress.h"
#include "base/file.h"
#include "base/path.h"
#include "base/stamp.h"
#include "base/text.h"

namespace actions {
namespace {

// Git LFS keeps a pointer below this size.
constexpr size_t head_size = 1024;

// Servers mislabel archives, so the label counts only for text, which no archive begins with.
bool is_web_page(std::string_view head, std::string_view content_type) {
  const bool is_text =
      std::ranges::none_of(head, [](unsigned char c) { return c < '\t' || (c > '\r' && c < ' '); });
  head = base::without_bom(head);
  const size_t first = head.find_first_not_of(" \t\r\n");
  return is_text && first != std::string_view::npos &&
         (head[first] == '<' || base::contains(content_type, "html"));
}

// One try at one URL.
class PendingDownload {
 public:
  PendingDownload(const FetchSettings& settings, const Url& url, const std::string& output)
      : url_(url), output_(output), file_(std::string(base::parent(output)), 0444), progress_(settings) {}

  void add(std::string_view chunk, uint64_t total) {
    head_ += chunk.substr(0, head_size - head_.size());
    hasher_.add(chunk);
    base::write_all(file_.fd(), chunk, output_);
    size_ += chunk.size();
    progress_.report(size_, total);
  }

  void finish(const std::optional<base::Digest>& expected, std::string_view content_type) {
    if (is_web_page(head_, content_type)) {
      throw base::Error("PKG0013", url_.shown() + " gave a web page, not an archive",
                        "use the link to the file itself; a login page or a proxy may also be in the way");
    }
    if (is_lfs_pointer(head_)) {
      throw base::Error("PKG0013", url_.shown() + " gave a Git LFS pointer, not an archive",
                        "use the link that downloads the file, not the one to its raw text");
    }
    const base::Digest actual = hasher_.finish();
    if (expected && actual != *expected) {
      throw base::Error("PKG0008",
                        fmt::format("{} has the hash sha256:{}, but the manifest expects sha256:{}",
                                    url_.shown(), actual.hex(), expected->hex()),
                        "the file was damaged or replaced; change `hash` only if you trust the new one");
    }
    file_.commit(output_);
  }

 private:
  const Url& url_;
  const std::string& output_;
  base::PendingFile file_;
  Progress progress_;
  base::Hasher hasher_;
  std::string head_;
  uint64_t size_ = 0;
};

void copy_local(const Url& url, PendingDownload& pending) {
  const std::string path = url.decoded_path();
  const base::Fd file = base::try_open(path, O_RDONLY | O_NONBLOCK);
  if (!file) throw unreachable(url, std::generic_category().message(errno), "check the URL");
  const base::Stamp stamp = base::stamp_of_fd(file.get());
  if (stamp.type != base::FileType::File)
    throw unreachable(url, "it is not a regular file", "name an archive, or use `path` for a folder");
  if (stamp.size > most_transfer_bytes) throw too_large(url);
  base::read_chunks(file.get(), path, [&](std::string_view chunk) { pending.add(chunk, stamp.size); });
}

// Not every server says 401 when it wants a login. Others deny that the file exists, limit the rate of
// strangers, or lead to a login page.
bool may_want_login(long status, const base::Error& error) {
  return (status >= 300 && status < 500) || error.diagnostic().code == "PKG0013";
}

void download_over_http(const FetchSettings& settings, const Url& url, const std::string& output,
                        const std::optional<base::Digest>& expected) {
  Logins logins(url);
  Url address = logins.first();
  const auto take_login = [&](const Url& refusing) {
    const std::optional<Url> with_login = logins.next(refusing);
    if (with_login) address = *with_login;
    return with_login.has_value();
  };
  with_retries(settings, [&] {
    HttpClient client(settings);
    while (true) {
      try {
        PendingDownload pending(settings, url, output);
        const auto add = [&](const HttpAnswer& answer, std::string_view chunk) {
          pending.add(chunk, answer.size);
        };
        return pending.finish(expected, client.send(url, address, add).content_type);
      } catch (const LoginNeeded& refusal) {
        if (!take_login(refusal.url()) && !take_login(url)) throw;
      } catch (const base::Error& error) {
        if (!may_want_login(client.last_status(), error) || !take_login(url)) throw;
      }
    }
  });
}

}  // namespace

void download(const FetchSettings& settings, const std::string& output,
              const std::optional<base::Digest>& expected) {
  with_mirrors(settings, [&](const std::string& text) {
    const Url url = Url::of_archive(text);
    if (url.is_http()) return download_over_http(settings, url, output, expected);
    PendingDownload pending(settings, url, output);
    copy_local(url, pending);
    pending.finish(expected, {});
  });
}

bool is_lfs_pointer(std::string_view content) {
  return content.size() < head_size && content.starts_with("version https://git-lfs.") &&
         base::contains(content, "\noid sha256:") && base::contains(content, "\nsize ");
}

}  // namespace actions
