// An action's stored result, without the checksum around it.
#include "engine/result.h"
#include "fuzz/target.h"

namespace tenon::fuzz {
namespace {

std::string encoded(const engine::Result& result) {
  base::Writer writer;
  encode(result, writer);
  return writer.bytes();
}

Samples samples() {
  return {encoded({.outputs = {{base::Digest::of("a"), true, 300}, {}}, .log = "a.c:1:1: warning: look\n"})};
}

bool read(std::string_view bytes) try {
  base::Reader reader(bytes);
  const std::string written = encoded(engine::decode_result(reader));
  base::Reader again(written);
  require(encoded(engine::decode_result(again)) == written && again.at_end(),
          "a result is written as it was read");
  return true;
} catch (const base::Malformed&) {
  return false;
}

const bool added = add_target("result", {samples, read});

}  // namespace
}  // namespace tenon::fuzz
