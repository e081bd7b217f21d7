// Keeps what may be a secret out of the journal, since people pass journals and audits on.
#pragma once

#include <functional>
#include <map>
#include <shared_mutex>

#include "engine/action.h"

namespace engine {

// Safe for several threads.
class Secrets {
 public:
  explicit Secrets(std::function<bool(std::string_view)> is_public_variable)
      : is_public_variable_(std::move(is_public_variable)) {}

  // The value of a variable that the plan has read.
  void add(const std::string& name, const std::string& value);

  // With the variable's name and a short hash in place of each such value, and of its parts.
  std::vector<std::string> conceal_words(std::vector<std::string> words, const Action& action) const;
  // The same for "NAME=value", with a short hash in place of every value that is not public.
  std::vector<std::string> conceal_variables(std::vector<std::string> variables, const Action& action) const;

 private:
  std::function<bool(std::string_view)> is_public_variable_;
  mutable std::shared_mutex mutex_;
  // What stands for each. A value comes before those that it starts with.
  std::map<std::string, std::string, std::greater<>> secrets_;
};

}  // namespace engine
