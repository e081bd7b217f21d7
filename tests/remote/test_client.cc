#include "remote/test_client.h"

#include <atomic>
#include <thread>
#include <utility>

namespace tenon::test {

Client::Client(remote::RemoteSettings settings)
    : store_{{.folder = folder_.path() / "store", .limit = uint64_t{1} << 40}},
      remote_{std::move(settings), store_, [this](const std::string& line) {
                const std::lock_guard lock{mutex_};
                warnings_.push_back(line);
              }} {}

Words Client::warnings() {
  const std::lock_guard lock{mutex_};
  return warnings_;
}

remote::RemoteFile Client::file(const std::string& path, const std::string& content, bool executable) {
  const Path source = folder_.path() / unique_word();
  write_file(source, content);
  return {path, {base::Digest::of(content), content.size()}, executable, source};
}

void Client::upload(const std::string& name, const std::string& content) {
  remote_.put(key(name), {{file(name, content)}, "note"});
  remote_.finish();
}

std::string Client::download(const std::string& name) {
  const std::optional<remote::RemoteEntry> entry = remote_.get(key(name));
  return entry ? content_of(entry->files.at(0)) : "miss";
}

std::string Client::content_of(const remote::RemoteFile& file) {
  return remote_.fetch({file.blob}) ? store_.read_blob(file.blob.digest).value() : "miss";
}

std::string noise(size_t size) {
  std::string bytes;
  while (bytes.size() < size) bytes += std::to_string(bytes.size()) + std::string(100, '\xfe');
  return bytes.substr(0, size);
}

double at_once(int count, int threads, const std::function<void(int)>& task) {
  const auto began = std::chrono::steady_clock::now();
  std::atomic<int> next = 0;
  {
    std::vector<std::jthread> workers(threads);
    for (std::jthread& worker : workers) {
      worker = std::jthread{[&] {
        for (int number = next++; number < count; number = next++) task(number);
      }};
    }
  }
  return std::chrono::duration<double>{std::chrono::steady_clock::now() - began}.count();
}

testing::AssertionResult warned_once(Client& client, const std::string& part) {
  const Words warnings = client.warnings();
  if (warnings.size() != 1 || contains(warnings[0], "\n"))
    return testing::AssertionFailure() << "the warnings are " << testing::PrintToString(warnings);
  return contains(warnings[0], part);
}

}  // namespace tenon::test
