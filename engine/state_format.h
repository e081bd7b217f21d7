// What the reader and the writer of the state file share; see engine/state.h.
#pragma once

#include "base/bytes.h"
#include "engine/state.h"

namespace engine {

// Its pointers lead into the head.
struct State::Entry {
  std::string_view encoded;
  std::string_view path;  // which a NUL follows
  base::Stamp stamp;
  const char* digest = nullptr;
  bool holds = false;

  std::optional<base::Digest> known_digest() const;
};

void write_stamp(base::Writer& writer, const base::Stamp& stamp);

// A value may be a secret, and all that a later build must know is whether it is the same.
std::string digest_of_value(const std::optional<std::string>& value);

}  // namespace engine
