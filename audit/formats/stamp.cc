#include "audit/formats/stamp.h"

#include <fmt/core.h>

#include <charconv>
#include <ctime>

#include "base/diagnostic.h"
#include "base/text.h"

namespace audit {
namespace {

// The formats allow four digits for a year.
constexpr int64_t end_of_9999 = 253'402'300'799;

}  // namespace

std::optional<int64_t> source_date() {
  const std::string text = base::environment_variable("SOURCE_DATE_EPOCH").value_or("");
  if (text.empty()) return std::nullopt;
  int64_t seconds = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (error != std::errc() || end != text.data() + text.size() || seconds < 0 || seconds > end_of_9999) {
    throw base::Error("CLI0001", fmt::format("SOURCE_DATE_EPOCH is '{}', which is not a time", text),
                      "set it to the seconds since 1970, as `date +%s` prints them, or unset it");
  }
  return seconds;
}

std::string timestamp(const Audit& audit) {
  const time_t seconds = source_date().value_or(std::clamp<int64_t>(audit.built, 0, end_of_9999));
  tm utc{};
  gmtime_r(&seconds, &utc);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday,
                     utc.tm_hour, utc.tm_min, utc.tm_sec);
}

std::string urn_of(std::string_view content) {
  base::Digest digest = base::Digest::of(content);
  // Version 8 is the one that RFC 9562 gives to names hashed with SHA-256.
  digest.bytes[6] = (digest.bytes[6] & 0x0f) | 0x80;
  digest.bytes[8] = (digest.bytes[8] & 0x3f) | 0x80;
  std::string uuid = digest.hex().substr(0, 32);
  for (const size_t at : {20, 16, 12, 8}) uuid.insert(at, 1, '-');
  return "urn:uuid:" + uuid;
}

}  // namespace audit
