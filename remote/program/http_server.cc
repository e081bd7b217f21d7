#include "remote/program/http_server.h"

#include <numeric>

namespace remote {
namespace {

// Below this, a HEAD takes about as long as the PUT that it might save.
constexpr uint64_t worth_asking = 64 << 10;
constexpr int most_forbidden_in_a_row = 16;

std::string blob_path(const Blob& blob) { return "/cas/" + blob.digest.hex(); }
std::string result_path(const Blob& action) { return "/ac/" + action.digest.hex(); }

}  // namespace

HttpServer::Answer HttpServer::answer_to(const HttpExchange& exchange) {
  if (exchange.failure) std::rethrow_exception(exchange.failure);
  const long status = exchange.status;
  const bool is_put = exchange.body.has_value();
  if (status == 200 || (is_put && (status == 201 || status == 202 || status == 204))) return Answer::Present;
  if (!is_put && (status == 404 || status == 204)) return Answer::Absent;
  if (!is_put && status == 403) return Answer::Forbidden;
  // HEAD only saves work, so a server need not know it.
  if (!is_put && !exchange.consume && (status == 405 || status == 501)) return Answer::Absent;

  const std::string said = "it answered with status " + std::to_string(status);
  if (status == 401) throw Fault(Fault::Kind::Permanent, said + " (a valid login is needed)");
  if (status == 403) throw Fault(Fault::Kind::Permanent, said + " (forbidden)");
  if (status / 100 == 3) throw Fault(Fault::Kind::Permanent, said + " (redirects are not followed)");
  if (is_put && status == 400) throw Fault(Fault::Kind::Single, said);
  if (is_put && status == 413) throw Fault(Fault::Kind::Single, said + " (too large)");
  if (is_put && status == 507) throw Fault(Fault::Kind::Single, said + " (it is full)");
  Fault fault(net::is_transient_status(status) ? Fault::Kind::Transient : Fault::Kind::Permanent, said);
  fault.is_busy = status == 429 || status == 503;
  fault.asked_pause = exchange.retry_after;
  throw Fault(fault);
}

std::vector<HttpServer::Answer> HttpServer::exchange_all(Use use, size_t count,
                                                         const std::function<HttpExchange(size_t)>& make) {
  std::vector<Answer> answers(count);
  std::vector<size_t> open(count);
  std::iota(open.begin(), open.end(), 0);
  health().retry(use, [&] {
    std::vector<HttpExchange> exchanges;
    exchanges.reserve(open.size());
    for (const size_t at : open) exchanges.push_back(make(at));
    pool_.perform(use, exchanges);
    const std::vector<size_t> tried = std::exchange(open, {});
    std::optional<Fault> transient;
    for (size_t i = 0; i < tried.size(); ++i) {
      try {
        answers[tried[i]] = answer_to(exchanges[i]);
      } catch (const Fault& fault) {
        if (fault.kind == Fault::Kind::Permanent || fault.kind == Fault::Kind::Single) throw;
        if (!transient || fault.asked_pause >= transient->asked_pause) transient = fault;
        open.push_back(tried[i]);
      }
    }
    if (transient) throw Fault(*transient);
  });
  return answers;
}

HttpServer::Answer HttpServer::get(Use use, const std::string& path, std::string& body) {
  const auto make = [&](size_t) {
    body.clear();
    return HttpExchange{.path = path, .consume = [&](std::string_view chunk) {
                          return body.append(chunk).size() <= largest_message;
                        }};
  };
  const Answer answer = exchange_all(use, 1, make)[0];
  if (body.size() > largest_message) throw Fault(Fault::Kind::Permanent, "it sends a result without end");
  return answer;
}

std::optional<std::string> HttpServer::get_result(Use use, const Blob& action) {
  if (forbids_all_) return std::nullopt;
  std::string result;
  const Answer answer = get(use, result_path(action), result);
  const std::lock_guard lock(access_mutex_);
  if (answer == Answer::Forbidden && ++forbidden_in_a_row_ == most_forbidden_in_a_row) test_access(use);
  if (answer != Answer::Present) return std::nullopt;
  known_path_ = result_path(action);
  forbidden_in_a_row_ = 0;
  forbids_all_ = false;
  return result;
}

void HttpServer::test_access(Use use) {
  std::string unused;
  forbids_all_ = get(use, known_path_, unused) == Answer::Forbidden;
  if (!forbids_all_) forbidden_in_a_row_ = 0;
}

void HttpServer::confirm_misses(Use use) {
  const std::lock_guard lock(access_mutex_);
  if (forbidden_in_a_row_ > 0) test_access(use);
  if (!forbids_all_) return;
  throw Fault(Fault::Kind::Permanent,
              "it answers every lookup with status 403 (forbidden): the login is wrong or missing, or it is "
              "an empty bucket that you may not list");
}

void HttpServer::put_result(const Blob& action, const std::string& result) {
  const Upload body = Upload::of_bytes(result);
  exchange_all(Use::Write, 1, [&](size_t) { return HttpExchange{result_path(action), UploadReader(body)}; });
}

std::string HttpServer::describe(Use use) {
  get_result(use, {base::Digest::of("tenon doctor")});
  confirm_misses(use);
  return "an HTTP cache that answers lookups";
}

bool HttpServer::is_worth_asking_for(const Upload& upload) const {
  return upload.blob.size >= worth_asking || !upload.is_here();
}

std::vector<const Upload*> HttpServer::find_missing(Use use, const std::vector<const Upload*>& uploads) {
  const std::vector<Answer> answers = exchange_all(
      use, uploads.size(), [&](size_t at) { return HttpExchange{blob_path(uploads[at]->blob)}; });
  std::vector<const Upload*> missing;
  for (size_t at = 0; at < uploads.size(); ++at) {
    if (answers[at] != Answer::Present) missing.push_back(uploads[at]);
  }
  return missing;
}

void HttpServer::upload(Use use, const std::vector<const Upload*>& uploads) {
  exchange_all(use, uploads.size(), [&](size_t at) {
    return HttpExchange{blob_path(uploads[at]->blob), UploadReader(*uploads[at])};
  });
}

void HttpServer::download(Use use, const std::vector<Download*>& downloads) {
  std::vector<std::optional<DownloadWriter>> writers(downloads.size());
  const std::vector<Answer> answers = exchange_all(use, downloads.size(), [&](size_t at) {
    DownloadWriter& writer = writers[at].emplace(*downloads[at]);
    return HttpExchange{.path = blob_path(downloads[at]->blob),
                        .consume = [&writer](std::string_view chunk) { return writer.add(chunk); }};
  });
  for (size_t at = 0; at < downloads.size(); ++at) {
    if (answers[at] == Answer::Present) writers[at]->finish();
  }
}

}  // namespace remote
