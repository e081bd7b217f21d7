#include "remote/program/blobs.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/diagnostic.h"

namespace remote {

Upload Upload::of_bytes(std::string bytes) {
  const Blob blob{base::Digest::of(bytes), bytes.size()};
  return {.blob = blob, .bytes = std::move(bytes)};
}

bool Upload::is_here() const { return path.empty() || blob.size == 0 || access(path.c_str(), R_OK) == 0; }

size_t UploadReader::read(char* to, size_t most) {
  const size_t wanted = std::min<uint64_t>(most, size() - offset_);
  if (wanted == 0) return 0;
  const std::string& path = upload_->path;
  if (path.empty()) return upload_->bytes.copy(to, wanted, std::exchange(offset_, offset_ + wanted));
  if (!file_) file_ = base::open_file(path, O_RDONLY | O_NONBLOCK);
  const ssize_t got = TEMP_FAILURE_RETRY(::read(file_.get(), to, wanted));
  if (got < 0) base::throw_system_error("read", path);
  hasher_.add({to, static_cast<size_t>(got)});
  offset_ += got;
  if (got == 0 || (at_end() && hasher_.finish() != upload_->blob.digest)) {
    errno = ESTALE;
    base::throw_system_error("upload", path);
  }
  if (at_end()) file_ = {};
  return got;
}

std::string UploadReader::read(size_t most) {
  std::string chunk(std::min<uint64_t>(most, size() - offset_), '\0');
  for (size_t at = 0; at < chunk.size();) at += read(&chunk[at], chunk.size() - at);
  return chunk;
}

bool DownloadWriter::add(std::string_view chunk) {
  if (chunk.empty()) return true;
  size_ += chunk.size();
  if (size_ > download_->blob.size) return false;
  hasher_.add(chunk);
  const std::string& path = download_->path;
  if (path.empty()) {
    download_->bytes += chunk;
    return true;
  }
  if (!file_) file_ = base::open_file(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  base::write_all(file_.get(), chunk, path);
  if (size_ == download_->blob.size) file_ = {};
  return true;
}

void DownloadWriter::finish() {
  const bool is_right = size_ == download_->blob.size && hasher_.finish() == download_->blob.digest;
  download_->state = is_right ? Download::State::Here : Download::State::Damaged;
}

}  // namespace remote
