// The manual's pages, split into fenced samples and paragraphs. The tests of this folder find their work
// here, so a new page or sample is tested as soon as it is written.

#pragma once

#include <string>
#include <vector>

#include "support/files.h"

namespace tenon::test {

struct Sample {
  std::string place;     // "docs/rules.md:12"
  std::string language;  // the word after the opening fence
  std::string file;      // NAME, if the paragraph before the sample ends with "`NAME`:"
  std::string text;
};

// Any lines between blank lines and fences, so also a heading or a table. Its lines are joined by spaces.
struct Paragraph {
  std::string place;
  std::string text;
};

struct Page {
  Path path;  // from the root of the checkout
  std::vector<Sample> samples;
  std::vector<Paragraph> paragraphs;
};

Page read_page(const Path& path);

// Every Markdown file in the root of the checkout, and in docs/, examples/ and bench/.
std::vector<Page> read_manual();

Words lines_of(const std::string& text);

// For each match of the regular expression, what its first group took.
Words captures(const std::string& text, const std::string& expression);

std::string replaced(const std::string& text, const std::string& expression, const std::string& replacement);

}  // namespace tenon::test
