#include "audit/formats/license.h"

#include <strings.h>

#include <algorithm>
#include <cctype>

#include "audit/formats/embedded.h"
#include "base/text.h"

namespace audit {
namespace {

constexpr std::string_view reference_prefix = "LicenseRef-";

// The spelling of `word` in a JSON list of identifiers. SPDX matches them whatever their case.
std::optional<std::string> listed(std::string_view list, const std::string& word) {
  for (std::string& id : base::split(list, "[]\", \t\r\n")) {
    if (id.size() == word.size() && strcasecmp(id.c_str(), word.c_str()) == 0) return std::move(id);
  }
  return std::nullopt;
}

bool is_reference(std::string_view word) {
  return word.starts_with(reference_prefix) && word.size() > reference_prefix.size() &&
         std::ranges::all_of(word, [](unsigned char c) { return std::isalnum(c) || c == '-' || c == '.'; });
}

std::optional<std::string> listed_license(const std::string& word) {
  const bool or_later = word.ends_with('+');
  const auto id = listed(embedded::license_ids, word.substr(0, word.size() - (or_later ? 1 : 0)));
  return id && or_later ? *id + "+" : id;
}

}  // namespace

std::optional<LicenseExpression> parse_license(std::string_view text) {
  const std::vector<std::string> words =
      base::split(base::replace_all(base::replace_all(text, "(", " ( "), ")", " ) "), " \t\r\n");
  enum class At : uint8_t { Start, License, With, End };
  At at = At::Start;
  size_t depth = 0;
  LicenseExpression expression;
  for (const std::string& word : words) {
    std::optional<std::string> spelling = word;
    if (at == At::Start && word == "(") {
      ++depth;
    } else if (at == At::Start) {
      if (is_reference(word))
        expression.references.push_back(word);
      else
        spelling = listed_license(word);
      at = At::License;
    } else if (at == At::With) {
      spelling = listed(embedded::exception_ids, word);
      at = At::End;
    } else if (at == At::License && word == "WITH") {
      at = At::With;
    } else if (word == "AND" || word == "OR") {
      at = At::Start;
    } else if (word == ")" && depth > 0) {
      --depth;
      at = At::End;
    } else {
      return std::nullopt;
    }
    if (!spelling) return std::nullopt;
    if (!expression.text.empty() && !expression.text.ends_with('(') && word != ")") expression.text += ' ';
    expression.text += *spelling;
  }
  if (depth > 0 || at == At::Start || at == At::With) return std::nullopt;
  expression.is_listed_id = words.size() == 1 && expression.references.empty() && !words[0].ends_with('+');
  return expression;
}

}  // namespace audit
