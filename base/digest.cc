#include "base/digest.h"

// The EVP interface reads openssl.cnf and loads providers, which costs 2 ms at every start.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <charconv>

#include "base/file.h"

namespace base {
namespace {

template <size_t size>
SHA256_CTX* as_context(std::array<std::byte, size>& storage) {
  static_assert(sizeof(SHA256_CTX) <= size);
  return reinterpret_cast<SHA256_CTX*>(storage.data());
}

}  // namespace

Hasher::Hasher() { SHA256_Init(as_context(context_)); }

void Hasher::add(std::string_view data) { SHA256_Update(as_context(context_), data.data(), data.size()); }

Digest Hasher::finish() {
  Digest digest;
  SHA256_Final(digest.bytes.data(), as_context(context_));
  return digest;
}

Digest Digest::of(std::string_view data) {
  Hasher hasher;
  hasher.add(data);
  return hasher.finish();
}

Digest Digest::of_file(int fd, std::string_view path) {
  Hasher hasher;
  read_chunks(fd, path, [&](std::string_view chunk) { hasher.add(chunk); });
  return hasher.finish();
}

std::optional<Digest> Digest::from_hex(std::string_view hex) {
  Digest digest;
  if (hex.size() != 2 * digest.bytes.size()) return std::nullopt;
  for (size_t i = 0; i < digest.bytes.size(); ++i) {
    const char* pair = &hex[2 * i];
    if (std::from_chars(pair, pair + 2, digest.bytes[i], 16).ptr != pair + 2) return std::nullopt;
  }
  return digest;
}

std::string Digest::hex() const {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  text.reserve(2 * bytes.size());
  for (const uint8_t byte : bytes) {
    text += digits[byte >> 4];
    text += digits[byte & 15];
  }
  return text;
}

}  // namespace base
