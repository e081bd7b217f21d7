#include "engine/result.h"

namespace engine {

void encode(const Result& result, base::Writer& writer) {
  writer.digest(result.key).digest(result.path_set).number(result.outputs.size());
  for (const OutputFile& output : result.outputs)
    writer.digest(output.digest).flag(output.executable).number(output.size);
  writer.text(result.log);
}

Result decode_result(base::Reader& reader) {
  Result result{.key = reader.digest(), .path_set = reader.digest()};
  result.outputs.resize(reader.count());
  for (OutputFile& output : result.outputs) output = {reader.digest(), reader.flag(), reader.number()};
  result.log = reader.text();
  return result;
}

}  // namespace engine
