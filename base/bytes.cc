#include "base/bytes.h"

#include <xxhash.h>

#include <cstring>

namespace base {

Writer& Writer::number(uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>((value & 0x7f) | 0x80);
  bytes_ += static_cast<char>(value);
  return *this;
}

Writer& Writer::text(std::string_view value) {
  number(value.size());
  bytes_ += value;
  return *this;
}

Writer& Writer::texts(const std::vector<std::string>& values) {
  number(values.size());
  for (const std::string& value : values) text(value);
  return *this;
}

Writer& Writer::digest(const Digest& value) {
  bytes_.append(reinterpret_cast<const char*>(value.bytes.data()), value.bytes.size());
  return *this;
}

std::string_view Reader::take(size_t size) {
  if (size > rest_.size()) throw Malformed();
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

uint64_t Reader::number() {
  uint64_t value = 0;
  for (size_t i = 0; i < rest_.size() && i < 10; ++i) {
    const auto byte = static_cast<uint8_t>(rest_[i]);
    value |= uint64_t{byte & 0x7fU} << (7 * i);
    if (byte < 0x80) {
      rest_.remove_prefix(i + 1);
      return value;
    }
  }
  throw Malformed();
}

size_t Reader::index(size_t size) {
  const uint64_t value = number();
  if (value >= size) throw Malformed();
  return value;
}

std::string_view Reader::text() { return take(number()); }

std::vector<std::string> Reader::texts() {
  std::vector<std::string> values(count());
  for (std::string& value : values) value = text();
  return values;
}

Digest Reader::digest() {
  Digest value;
  const std::string_view taken = take(value.bytes.size());
  std::memcpy(value.bytes.data(), taken.data(), taken.size());
  return value;
}

std::string seal(std::string bytes) {
  const XXH64_hash_t sum = XXH3_64bits(bytes.data(), bytes.size());
  bytes.append(reinterpret_cast<const char*>(&sum), sizeof sum);
  return bytes;
}

std::optional<std::string_view> unseal(std::string_view sealed) {
  XXH64_hash_t sum = 0;
  if (sealed.size() < sizeof sum) return std::nullopt;
  const std::string_view body = sealed.substr(0, sealed.size() - sizeof sum);
  std::memcpy(&sum, &sealed[body.size()], sizeof sum);
  if (sum != XXH3_64bits(body.data(), body.size())) return std::nullopt;
  return body;
}

}  // namespace base
