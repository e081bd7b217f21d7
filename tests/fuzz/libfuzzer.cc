// Hands the one target that it is linked with to libFuzzer. The last argument is the folder of inputs, which
// gets the target's samples, or one input to try.
#include <cstdint>

#include "base/digest.h"
#include "base/file.h"
#include "base/path.h"
#include "fuzz/target.h"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  const std::string corpus = (*arguments)[*count - 1];
  if (base::type_of(corpus) != base::FileType::Folder) return 0;
  for (const std::string& sample : tenon::fuzz::targets().begin()->second.samples())
    base::write_file(base::join(corpus, base::Digest::of(sample).hex()), sample);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tenon::fuzz::targets().begin()->second.read({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
