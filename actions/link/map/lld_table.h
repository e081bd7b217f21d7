// The table that LLD writes for ELF, COFF and WebAssembly: columns of numbers, then a text whose indent says
// what it is.
//
//   1780  1a7  16 .text
//   1869   77   1         libp.a(a.o):(.text)
//   1874   6c   1                 main
#pragma once

#include <array>

#include "actions/link/map/scan.h"
#include "base/bytes.h"

namespace actions {

template <size_t Columns, bool (*ReadNumber)(std::string_view&, uint64_t&) = scan::hex>
class LldTable {
 public:
  enum class Kind : uint8_t { Section, Input, Symbol };
  struct Row {
    std::array<uint64_t, Columns> numbers{};  // a dash is 0
    Kind kind = Kind::Section;
    std::string_view text;

    // Of an input. Empty if the text is not "FILE:(SECTION)".
    std::string_view file() const {
      const size_t end = text.ends_with(')') ? text.rfind(":(") : std::string_view::npos;
      return text.substr(0, end == std::string_view::npos ? 0 : end);
    }
  };

  explicit LldTable(std::string_view map) : rest_(map) {
    scan::line(rest_);
    has_next_ = parse(scan::line(rest_), next_);
    if (!has_next_) throw base::Malformed();
  }

  bool read(Row& row) {
    if (!has_next_) return false;
    row = next_;
    has_next_ = false;
    while (!has_next_ && !rest_.empty()) {
      const std::string_view line = scan::line(rest_);
      has_next_ = parse(line, next_);
      // A name may hold a line break.
      if (!has_next_) row.text = scan::through(row.text, line);
    }
    return true;
  }

 private:
  static bool parse(std::string_view line, Row& row) {
    for (uint64_t& number : row.numbers) {
      if ((!ReadNumber(line, number) && !scan::skip(line, "-")) || !scan::skip(line, " ")) return false;
    }
    constexpr std::string_view indent = "        ";
    row.kind = !scan::skip(line, indent)   ? Kind::Section
               : !scan::skip(line, indent) ? Kind::Input
                                           : Kind::Symbol;
    row.text = line;
    return true;
  }

  std::string_view rest_;
  Row next_;
  bool has_next_ = false;
};

}  // namespace actions
