// What an action left: the digests of its outputs, what it printed, and the record of what it read.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/diagnostic.h"
#include "base/digest.h"
#include "sandbox/command.h"

namespace engine {

struct OutputFile {
  base::Digest digest;  // of a blob, or of a tree
  bool executable = false;
  uint64_t size = 0;
};

// Of an action's last run here. Zero if it is not known.
struct LastCost {
  uint64_t microseconds = 0;
  uint64_t peak_memory = 0;  // bytes
};

// What became of the files of a failed run.
enum class KeptFiles : uint8_t { None, Some, All };

// Only a failure has these, and a failure is never stored.
struct Failure {
  sandbox::Exit exit;
  std::optional<base::Diagnostic> fault;  // when the tool ended well, and the engine refused what it did
  std::vector<std::string> refused;       // see sandbox::Observation
  std::vector<std::string> hidden;
  std::vector<std::string> missing;  // paths of the view that it asked for in vain

  KeptFiles kept = KeptFiles::None;
  unsigned run = 1;  // which of Policy::repeat it was
};

// A run that failed, and was followed by another.
struct FailedAttempt {
  sandbox::Exit exit;
  std::string log;
  std::string report;
};

struct Result {
  base::Digest key;       // the second key
  base::Digest path_set;  // a blob
  std::vector<OutputFile> outputs;
  std::string log;
  std::optional<Failure> failure;
  // A result with one of these is not stored either.
  bool skipped = false;
  std::string report;  // of a failed or unconfined run, in place of the output; see Output::is_report
  std::vector<FailedAttempt> failed_attempts;
};

// For the store, the state file and remote caches, in the encoding of base/bytes.h: the key, the path set, a
// list of outputs (digest, executable, size), and the log. Decoding throws base::Malformed.
void encode(const Result& result, base::Writer& writer);
Result decode_result(base::Reader& reader);

}  // namespace engine
