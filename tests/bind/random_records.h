// Random structs and unions, the same for a seed on every machine.

#pragma once

#include <string>
#include <vector>

#include "support/files.h"

namespace tenon::test {

// Its C name is a typedef.
struct Sample {
  std::string name;
  Words fields;  // without anonymous members and bit fields, which have no offset to ask for
  bool is_union = false;
  bool is_plain = true;  // no language has a reason to leave it out
};

struct Samples {
  std::string header;
  std::vector<Sample> records;
};

Samples random_records(unsigned seed, int count);

}  // namespace tenon::test
