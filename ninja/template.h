// Text with variables in it, such as `cc -c $in`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ninja/limits.h"

namespace ninja {

class Template {
 public:
  bool empty() const { return parts_.empty(); }

  void add_text(std::string_view text) {
    if (parts_.empty() || parts_.back().is_variable) parts_.emplace_back();
    parts_.back().text += text;
  }
  void add_variable(std::string_view name) { parts_.push_back({std::string(name), true}); }

  // `value_of` gives the text of a variable. An empty one costs a byte too, since it takes time.
  template <class ValueOf>
  std::string expand(const ValueOf& value_of, Budget& budget, const base::Span& span) const {
    std::string text;
    const auto add = [&](std::string_view more) {
      budget.spend(more.size() + 1, span);
      text += more;
    };
    for (const Part& part : parts_) {
      if (part.is_variable) {
        add(value_of(part.text));
      } else {
        add(part.text);
      }
    }
    return text;
  }

 private:
  struct Part {
    std::string text;
    bool is_variable = false;
  };

  std::vector<Part> parts_;
};

}  // namespace ninja
