#include "bind/random_records.h"

#include <random>

namespace tenon::test {
namespace {

constexpr const char* prelude = R"(#include <stddef.h>
#include <stdint.h>
typedef enum { WIDE_MEMBER = 1LL << 40 } wide;
typedef enum __attribute__((packed)) { SMALL_MEMBER } small;
typedef int (*callback)(long);
typedef short triple[3];
typedef int __attribute__((aligned(2))) loose_int;
)";

constexpr const char* plain_types[] = {"char",          "unsigned char", "short",   "int",    "long",
                                       "unsigned long", "long long",     "float",   "double", "_Bool",
                                       "void*",         "size_t",        "int64_t", "char*",  "wide",
                                       "small",         "triple",        "callback"};

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  Samples make(int count) {
    samples_.header = prelude;
    for (int i = 0; i < count; ++i) add_record("R" + std::to_string(i));
    return samples_;
  }

 private:
  // The standard fixes the engine's numbers, but not those of its distributions.
  size_t below(size_t limit) { return random_() % limit; }
  std::string power_of_two() { return std::to_string(1 << below(5)); }

  // True once in `times`, and then the record is no longer plain.
  bool oddly(size_t times) {
    const bool happens = below(times) == 0;
    sample_.is_plain = sample_.is_plain && !happens;
    return happens;
  }

  std::string scalar() { return plain_types[below(std::size(plain_types))]; }

  std::string type() {
    if (oddly(60)) return below(2) == 0 ? "long double" : "loose_int";
    if (samples_.records.empty() || below(5) != 0) return scalar();
    const Sample& earlier = samples_.records[below(samples_.records.size())];
    if (below(4) == 0) return earlier.name + "*";
    sample_.is_plain = sample_.is_plain && earlier.is_plain;
    return earlier.name;
  }

  std::string member(const std::string& name) {
    if (oddly(100)) return "unsigned " + name + " : 3;";
    if (oddly(30)) {
      std::string text = below(2) == 0 ? "struct {" : "union {";
      for (const char* part : {"a;", "b;"}) text += " " + scalar() + " " + name + part;
      return text + " };";
    }
    sample_.fields.push_back(name);
    std::string text = type() + " " + name;
    for (int i = 0; i < 2 && below(5) == 0; ++i) text += "[" + std::to_string(1 + below(3)) + "]";
    if (oddly(50)) text += " __attribute__((aligned(" + power_of_two() + ")))";
    if (oddly(50)) text += " __attribute__((packed))";
    return text + ";";
  }

  void add_record(const std::string& name) {
    sample_ = {.name = name};
    sample_.is_union = oddly(8);
    std::string text = sample_.is_union ? "typedef union" : "typedef struct";
    if (oddly(12)) text += " __attribute__((packed))";
    if (oddly(20)) text += " __attribute__((aligned(" + power_of_two() + ")))";
    text += " {\n";
    for (size_t i = 0, count = 1 + below(6); i < count; ++i)
      text += "  " + member("f" + std::to_string(i)) + "\n";
    text += "} " + name + ";\n";
    if (oddly(8)) text = "#pragma pack(push, " + power_of_two() + ")\n" + text + "#pragma pack(pop)\n";
    samples_.header += text;
    samples_.records.push_back(sample_);
  }

  std::mt19937 random_;
  Samples samples_;
  Sample sample_;
};

}  // namespace

Samples random_records(unsigned seed, int count) { return Generator{seed}.make(count); }

}  // namespace tenon::test
