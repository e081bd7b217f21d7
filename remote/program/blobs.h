// Blobs on their way to and from a server. Both directions are streamed, and checked against the digest:
// no wrong byte is kept here, and no upload of a file that has changed is ever completed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "remote/client.h"

namespace remote {

struct Upload {
  static Upload of_bytes(std::string bytes);
  static Upload of_file(const RemoteFile& file) { return {file.blob, file.source}; }

  bool is_here() const;

  Blob blob;
  std::string path;  // if empty, the content is `bytes`
  std::string bytes;
};

struct Download {
  enum class State : uint8_t { Missing, Damaged, Here };

  Blob blob;
  std::string path;  // if empty, the content goes to `bytes`
  std::string bytes;
  State state = State::Missing;
};

// Neither class opens its file before the first byte, so thousands can wait their turn.
class UploadReader {
 public:
  explicit UploadReader(const Upload& upload) : upload_(&upload) {}

  uint64_t size() const { return upload_->blob.size; }
  uint64_t offset() const { return offset_; }
  bool at_end() const { return offset_ == size(); }
  // Throws an Error in place of the last bytes of a file that is not the blob.
  size_t read(char* to, size_t most);
  std::string read(size_t most);
  void rewind() { *this = UploadReader(*upload_); }

 private:
  const Upload* upload_;
  base::Fd file_;
  base::Hasher hasher_;
  uint64_t offset_ = 0;
};

class DownloadWriter {
 public:
  explicit DownloadWriter(Download& download) : download_(&download) { download.bytes.clear(); }

  // False once there is more than the blob's size.
  bool add(std::string_view chunk);
  // Sets the download's state.
  void finish();

 private:
  Download* download_;
  base::Fd file_;
  base::Hasher hasher_;
  uint64_t size_ = 0;
};

}  // namespace remote
