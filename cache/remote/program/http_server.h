// Bazel's HTTP cache: results under ac/ and blobs under cas/, each named by its SHA-256.
#pragma once

#include "cache/remote/program/http_pool.h"
#include "cache/remote/program/server.h"

namespace cache {

class HttpServer : public Server {
 public:
  using Server::Server;

  std::optional<std::string> get_result(Use use, const Blob& action) override;
  void put_result(const Blob& action, const std::string& result) override;
  std::string describe(Use use) override;

 private:
  std::vector<const Upload*> find_missing(Use use, const std::vector<const Upload*>& uploads) override;
  void upload(Use use, const std::vector<const Upload*>& uploads) override;
  void download(Use use, const std::vector<Download*>& downloads) override;

  // Performs `count` exchanges side by side, and makes anew those whose fault may pass.
  // Says for each whether the server has, or now has, what it names.
  std::vector<bool> exchange_all(Use use, size_t count, const std::function<HttpExchange(size_t)>& make);

  HttpPool pool_{endpoint(), health()};
};

}  // namespace cache
