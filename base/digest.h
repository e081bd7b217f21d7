// SHA-256, which names everything that is stored or shared.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace base {

struct Digest {
  std::array<uint8_t, 32> bytes{};

  static Digest of(std::string_view data);
  // Reads `fd` from where it stands to its end. `path` is for the error.
  static Digest of_file(int fd, std::string_view path);
  static std::optional<Digest> from_hex(std::string_view hex);

  std::string hex() const;
  std::string base64() const;
  auto operator<=>(const Digest&) const = default;
};

class Hasher {
 public:
  Hasher();
  void add(std::string_view data);
  Digest finish();

 private:
  alignas(8) std::array<std::byte, 112> context_{};  // OpenSSL's, which stays out of our headers
};

}  // namespace base
