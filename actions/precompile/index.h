// What the standard headers and the common ones of POSIX do under one set of flags: which of them each one
// includes, and which names they use, declare and define. The helper tenon-index writes it once, and a scan
// then knows a standard header without reading it.
//
// A build that compiles one unit loads it, so its names are a table that is searched where it lies. It is in
// the encoding of base/bytes.h, and each list starts with its length.
//
//   sets       each a text of 0s and 1s, with a place for each header
//   headers    name, number of the set of headers that it includes
//   lookups    the names that the tiers' #include lines look for, sorted
//   macros     those that a pragma in a tier may call deprecated
//   names      one text, in which each name has: its text, the numbers of three sets, three flags, and its
//              definitions before and after the headers
//   offsets    one text: for each name, in their order, four bytes that say where it starts
#pragma once

#include <bitset>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace actions::precompile {

// The headers that are precompiled, from the lightest. Up to C++20, each of libc++'s includes those before
// it. They are the first headers of every index.
inline constexpr std::string_view tiers[] = {"string", "vector", "ostream"};
inline constexpr size_t tier_count = std::size(tiers);

using HeaderSet = std::bitset<256>;

// A header counts for a name if it, or any file that it includes, does so.
template <class Text>
struct NameUses {
  HeaderSet mentioned_by;  // anywhere in its text
  HeaderSet changed_by;    // in a #define or an #undef that was reached
  HeaderSet declared_by;   // outside any class or function
  bool is_global = false;  // it is declared outside any namespace
  bool is_macro = false;   // some header defines it
  bool is_predefined = false;
  // Each is the text after "#define". The second is empty unless all headers leave the same.
  Text predefinition;
  Text definition;
};

struct IndexContent {
  std::vector<std::pair<std::string, HeaderSet>> headers;
  std::vector<std::string> lookups;
  std::vector<std::string> deprecated_macros;
  std::map<std::string, NameUses<std::string>, std::less<>> names;

  std::string encode() const;
};

class Index {
 public:
  using Name = NameUses<std::string_view>;

  // Throws base::Malformed.
  explicit Index(std::string bytes);
  Index(const Index&) = delete;
  Index& operator=(const Index&) = delete;
  ~Index() = default;

  std::optional<size_t> header_named(std::string_view name) const;
  // With the header itself.
  const HeaderSet& included_by(size_t header) const { return included_[header]; }
  const std::vector<std::string_view>& lookups() const { return lookups_; }
  const std::vector<std::string_view>& deprecated_macros() const { return deprecated_macros_; }
  std::optional<Name> find(std::string_view name) const;

 private:
  std::string bytes_;
  std::vector<HeaderSet> sets_;
  std::map<std::string_view, size_t> headers_;
  std::vector<HeaderSet> included_;
  std::vector<std::string_view> lookups_;
  std::vector<std::string_view> deprecated_macros_;
  std::string_view names_;
  std::vector<uint32_t> offsets_;
};

}  // namespace actions::precompile
