// How two lists of words differ, such as two commands.
#pragma once

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include "base/text.h"

namespace audit {

struct WordChange {
  std::vector<std::string> gained;
  std::vector<std::string> lost;

  template <class Word>
  WordChange(std::vector<Word> before, std::vector<Word> after) {
    std::ranges::sort(before);
    std::ranges::sort(after);
    std::vector<Word> only;
    std::ranges::set_difference(after, before, std::back_inserter(only));
    gained.assign(only.begin(), only.end());
    only.clear();
    std::ranges::set_difference(before, after, std::back_inserter(only));
    lost.assign(only.begin(), only.end());
  }

  // "gained -O2, and lost -O0".
  std::string text() const {
    if (gained.empty() && lost.empty()) return "changed its order";
    return (gained.empty() ? "" : "gained " + base::shell_line(gained)) +
           (gained.empty() || lost.empty() ? "" : ", and ") +
           (lost.empty() ? "" : "lost " + base::shell_line(lost));
  }
};

}  // namespace audit
