#include "docs/markdown.h"

#include <algorithm>
#include <regex>
#include <sstream>
#include <stdexcept>

#include "support/machine.h"

namespace tenon::test {
namespace {

std::string file_introduced_by(const std::vector<Paragraph>& paragraphs) {
  if (paragraphs.empty()) return "";
  const Words names = captures(paragraphs.back().text, R"(`([\w./-]+\.\w+)`:$)");
  return names.empty() ? "" : names.front();
}

}  // namespace

Page read_page(const Path& path) {
  Page page;
  page.path = path;
  enum class Within { Nothing, Paragraph, Sample } within = Within::Nothing;
  bool follows_paragraph = false;
  int number = 0;
  for (const std::string& line : lines_of(read_file(checkout() / path))) {
    const std::string place = path.string() + ":" + std::to_string(++number);
    const std::string text = line.substr(std::min(line.find_first_not_of(' '), line.size()));
    if (within == Within::Sample) {
      if (text == "```") {
        within = Within::Nothing;
      } else {
        page.samples.back().text += line + "\n";
      }
    } else if (text.starts_with("```")) {
      page.samples.push_back({.place = place,
                              .language = text.substr(3),
                              .file = follows_paragraph ? file_introduced_by(page.paragraphs) : "",
                              .text = ""});
      within = Within::Sample;
      follows_paragraph = false;
    } else if (text.empty()) {
      within = Within::Nothing;
    } else if (within == Within::Paragraph) {
      page.paragraphs.back().text += " " + text;
    } else {
      page.paragraphs.push_back({.place = place, .text = text});
      within = Within::Paragraph;
      follows_paragraph = true;
    }
  }
  if (within == Within::Sample) throw std::runtime_error(page.samples.back().place + " has no closing fence");
  return page;
}

std::vector<Page> read_manual() {
  std::vector<Page> pages;
  for (const Path folder : {"", "docs", "examples", "bench"}) {
    for (const auto& entry : std::filesystem::directory_iterator{checkout() / folder}) {
      if (entry.path().extension() == ".md") pages.push_back(read_page(folder / entry.path().filename()));
    }
  }
  return pages;
}

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream{text};
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

Words captures(const std::string& text, const std::string& expression) {
  const std::regex pattern{expression};
  return {std::sregex_token_iterator{text.begin(), text.end(), pattern, 1}, std::sregex_token_iterator{}};
}

std::string replaced(const std::string& text, const std::string& expression, const std::string& replacement) {
  return std::regex_replace(text, std::regex{expression}, replacement);
}

}  // namespace tenon::test
