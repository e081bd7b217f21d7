// Bazel's HTTP cache: results under ac/ and blobs under cas/, each named by its SHA-256.
//
// S3 and CloudFront answer 403 for a missing key to a reader who may not list the bucket. So 403 counts as a
// miss, and a wrong login is told apart by asking for something that the server is known to have.
#pragma once

#include <mutex>

#include "remote/program/http_pool.h"
#include "remote/program/server.h"

namespace remote {

class HttpServer : public Server {
 public:
  using Server::Server;

  std::optional<std::string> get_result(Use use, const Blob& action) override;
  void put_result(const Blob& action, const std::string& result) override;
  void confirm_misses(Use use) override;
  std::string describe(Use use) override;

 private:
  enum class Answer : uint8_t { Present, Absent, Forbidden };

  bool is_worth_asking_for(const Upload& upload) const override;
  std::vector<const Upload*> find_missing(Use use, const std::vector<const Upload*>& uploads) override;
  void upload(Use use, const std::vector<const Upload*>& uploads) override;
  void download(Use use, const std::vector<Download*>& downloads) override;

  static Answer answer_to(const HttpExchange& exchange);
  // Performs `count` exchanges side by side, and makes anew those whose fault may pass.
  // Says for each whether the server has, or now has, what it names.
  std::vector<Answer> exchange_all(Use use, size_t count, const std::function<HttpExchange(size_t)>& make);
  Answer get(Use use, const std::string& path, std::string& body);
  // The caller holds `access_mutex_`.
  void test_access(Use use);

  HttpPool pool_{endpoint(), health()};
  std::mutex access_mutex_;
  // The latest hit. Before that, the empty blob, which goes up with every entry.
  std::string known_path_ = "/cas/" + base::Digest::of("").hex();
  int forbidden_in_a_row_ = 0;
  // The login is wrong or the bucket is empty, so lookups are not worth sending. Uploads may still be.
  std::atomic<bool> forbids_all_ = false;
};

}  // namespace remote
