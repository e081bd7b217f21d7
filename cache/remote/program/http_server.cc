#include "cache/remote/program/http_server.h"

#include <numeric>

namespace cache {
namespace {

// Below this, a HEAD takes about as long as the PUT that it might save.
constexpr uint64_t worth_asking = 64 << 10;

std::string blob_path(const Blob& blob) { return "/cas/" + blob.digest.hex(); }
std::string result_path(const Blob& action) { return "/ac/" + action.digest.hex(); }

bool is_present(const HttpExchange& exchange) {
  if (exchange.failure) std::rethrow_exception(exchange.failure);
  const long status = exchange.status;
  const bool is_put = exchange.body.has_value();
  if (status == 200 || (is_put && (status == 201 || status == 202 || status == 204))) return true;
  if (!is_put && (status == 404 || status == 204)) return false;
  // HEAD only saves work, so a server need not know it.
  if (!is_put && !exchange.consume && (status == 405 || status == 501)) return false;

  const std::string said = "it answered with status " + std::to_string(status);
  if (status == 401) throw Fault(Fault::Kind::Lasting, said + " (a valid login is needed)");
  if (status == 403) throw Fault(Fault::Kind::Lasting, said + " (forbidden)");
  if (status / 100 == 3) throw Fault(Fault::Kind::Lasting, said + " (redirects are not followed)");
  if (is_put && status == 400) throw Fault(Fault::Kind::Single, said);
  if (is_put && status == 413) throw Fault(Fault::Kind::Single, said + " (too large)");
  if (is_put && status == 507) throw Fault(Fault::Kind::Single, said + " (it is full)");
  const bool may_pass = status == 408 || status == 429 || (status >= 500 && status != 501 && status != 505);
  throw Fault(may_pass ? Fault::Kind::Passing : Fault::Kind::Lasting, said);
}

}  // namespace

std::vector<bool> HttpServer::exchange_all(Use use, size_t count,
                                           const std::function<HttpExchange(size_t)>& make) {
  std::vector<bool> present(count);
  std::vector<size_t> open(count);
  std::iota(open.begin(), open.end(), 0);
  health().retry(use, [&] {
    std::vector<HttpExchange> exchanges;
    exchanges.reserve(open.size());
    for (const size_t at : open) exchanges.push_back(make(at));
    pool_.perform(use, exchanges);
    const std::vector<size_t> tried = std::exchange(open, {});
    std::exception_ptr passing;
    for (size_t i = 0; i < tried.size(); ++i) {
      try {
        present[tried[i]] = is_present(exchanges[i]);
      } catch (const Fault& fault) {
        if (fault.kind == Fault::Kind::Lasting || fault.kind == Fault::Kind::Single) throw;
        passing = std::current_exception();
        open.push_back(tried[i]);
      }
    }
    if (passing) std::rethrow_exception(passing);
  });
  return present;
}

std::optional<std::string> HttpServer::get_result(Use use, const Blob& action) {
  std::string result;
  const auto make = [&](size_t) {
    result.clear();
    return HttpExchange{.path = result_path(action), .consume = [&](std::string_view chunk) {
                          return result.append(chunk).size() <= largest_message;
                        }};
  };
  if (!exchange_all(use, 1, make)[0]) return std::nullopt;
  if (result.size() > largest_message) throw Fault(Fault::Kind::Lasting, "it sends a result without end");
  return result;
}

void HttpServer::put_result(const Blob& action, const std::string& result) {
  const Upload body = Upload::of_bytes(result);
  exchange_all(Use::Write, 1, [&](size_t) { return HttpExchange{result_path(action), UploadReader(body)}; });
}

std::string HttpServer::describe(Use use) {
  get_result(use, {base::Digest::of("tenon doctor")});
  return "an HTTP cache that answers lookups";
}

std::vector<const Upload*> HttpServer::find_missing(Use use, const std::vector<const Upload*>& uploads) {
  std::vector<const Upload*> missing;
  std::vector<const Upload*> asked;
  for (const Upload* upload : uploads)
    (upload->blob.size < worth_asking && upload->is_here() ? missing : asked).push_back(upload);
  const std::vector<bool> present =
      exchange_all(use, asked.size(), [&](size_t at) { return HttpExchange{blob_path(asked[at]->blob)}; });
  for (size_t at = 0; at < asked.size(); ++at) {
    if (!present[at]) missing.push_back(asked[at]);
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
  const std::vector<bool> present = exchange_all(use, downloads.size(), [&](size_t at) {
    DownloadWriter& writer = writers[at].emplace(*downloads[at]);
    return HttpExchange{.path = blob_path(downloads[at]->blob),
                        .consume = [&writer](std::string_view chunk) { return writer.add(chunk); }};
  });
  for (size_t at = 0; at < downloads.size(); ++at) {
    if (present[at]) writers[at]->finish();
  }
}

}  // namespace cache
