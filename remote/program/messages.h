// Between Tenon's values and the protocol's. What a server sent is checked on the way in.
#pragma once

#include <reapi.pb.h>

#include <string>
#include <string_view>

#include "base/path.h"
#include "remote/client.h"
#include "remote/program/health.h"

namespace remote {

inline Fault malformed(const std::string& what) {
  return {Fault::Kind::Single, "it sent a malformed " + what};
}

template <class Message>
Message parse(const std::string& bytes, const char* what) {
  Message message;
  if (!message.ParseFromString(bytes)) throw malformed(what);
  return message;
}

inline void set_digest(reapi::Digest* digest, const Blob& blob) {
  digest->set_hash(blob.digest.hex());
  digest->set_size_bytes(static_cast<int64_t>(blob.size));
}

inline Blob blob_of(const reapi::Digest& digest) {
  const std::optional<base::Digest> hash = base::Digest::from_hex(digest.hash());
  if (!hash || digest.size_bytes() < 0) throw malformed("digest");
  return {*hash, static_cast<uint64_t>(digest.size_bytes())};
}

// Relative, not empty, and without `.`, `..` or a slash too many.
inline bool is_plain_path(std::string_view path) {
  const std::optional<base::RelativePath> parsed = base::RelativePath::parse(path);
  return parsed && !path.empty() && parsed->str() == path && path.find('\0') == std::string_view::npos;
}

}  // namespace remote
