// The binary encoding of keys, stored records and messages between Tenon's own processes.
// Every value is self-delimiting, so two different sequences of values never share their bytes.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/digest.h"

namespace base {

class Writer {
 public:
  Writer& number(uint64_t value);
  Writer& flag(bool value) { return number(value ? 1 : 0); }
  template <class Enum>
  Writer& choice(Enum value) {
    return number(static_cast<uint64_t>(value));
  }
  Writer& text(std::string_view value);
  Writer& texts(const std::vector<std::string>& values);
  Writer& digest(const Digest& value);

  // Bytes that another Writer made.
  Writer& raw(std::string_view encoded) {
    bytes_ += encoded;
    return *this;
  }
  void reserve(size_t size) { bytes_.reserve(size); }

  const std::string& bytes() const { return bytes_; }
  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

// What a Reader throws for bytes that no Writer made. Whoever reads stored data takes it for a miss.
struct Malformed : std::exception {
  const char* what() const noexcept override { return "malformed record"; }
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }
  uint64_t number();
  bool flag() { return number() != 0; }
  template <class Enum>
  Enum choice(Enum last) {
    return static_cast<Enum>(index(static_cast<uint64_t>(last) + 1));
  }
  // A number below `size`.
  size_t index(size_t size);
  // The length of a list, which cannot be more than the bytes that are left.
  size_t count() { return index(rest_.size()); }
  std::string_view text();
  std::vector<std::string> texts();
  Digest digest();

 private:
  std::string_view take(size_t size);
  std::string_view rest_;
};

// Appends a checksum, which `unseal` checks and removes. It finds damage, not forgery.
std::string seal(std::string bytes);
std::optional<std::string_view> unseal(std::string_view sealed);

}  // namespace base
