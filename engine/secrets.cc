#include "engine/secrets.h"

#include <algorithm>
#include <mutex>

#include "base/file.h"
#include "base/text.h"

namespace engine {
namespace {

std::string short_hash(const std::string& text) {
  constexpr size_t digits = 12;
  return "sha256:" + base::Digest::of(text).hex().substr(0, digits);
}

// Anything shorter, such as "1" or "debug", is inside too many words, and counts only between separators.
constexpr size_t shortest_secret = 6;
constexpr std::string_view part_ending = ":part}";

// Such a path is recorded anyway when it is read.
bool is_existing_path(const std::string& text) {
  return text.starts_with('/') && base::type_of(text) != base::FileType::Absent;
}

bool is_separator(unsigned char byte) { return byte < 0x80 && std::isalnum(byte) == 0; }

bool stands_at(std::string_view word, size_t at, std::string_view secret) {
  if (!word.substr(at).starts_with(secret)) return false;
  const size_t end = at + secret.size();
  return secret.size() >= shortest_secret ||
         ((at == 0 || is_separator(word[at - 1])) && (end == word.size() || is_separator(word[end])));
}

bool stands_in(std::string_view word, std::string_view secret) {
  for (size_t at = 0; (at = word.find(secret, at)) != std::string_view::npos; ++at) {
    if (stands_at(word, at, secret)) return true;
  }
  return false;
}

}  // namespace

void Secrets::add(const std::string& name, const std::string& value) {
  constexpr std::string_view blanks = " \t\n\v\f\r";
  const size_t start = value.find_first_not_of(blanks);
  if (start == std::string::npos) return;
  const std::string trimmed = value.substr(start, value.find_last_not_of(blanks) + 1 - start);
  if (is_existing_path(trimmed)) return;
  const std::string shown = "${" + name + ":" + short_hash(value);
  const std::lock_guard lock(mutex_);
  secrets_[value] = secrets_[trimmed] = shown + "}";
  // A part gets the hash of the whole, since its own would be easier to guess.
  for (const std::string& piece : base::split(trimmed, ":")) {
    if (is_existing_path(piece)) continue;
    std::string spaced = piece;
    std::ranges::replace_if(spaced, is_separator, ' ');
    for (const std::string& part : base::split(spaced, " "))
      secrets_.try_emplace(part, shown + std::string(part_ending));
  }
}

std::vector<std::string> Secrets::conceal_words(std::vector<std::string> words, const Action& action) const {
  const std::shared_lock lock(mutex_);
  std::vector<std::pair<std::string_view, std::string_view>> found;
  for (std::string& word : words) {
    found.clear();
    for (const auto& [secret, shown] : secrets_) {
      // In the step's name, it is a part of the step's paths, such as the name of the profile.
      if (!base::contains(word, secret) || stands_in(action.name, secret)) continue;
      // Tenon's own flags, which audits read, may hold a part or a short value by chance.
      const bool is_whole = secret.size() >= shortest_secret && !shown.ends_with(part_ending);
      if (is_whole || word.starts_with("-D") || (action.policy.is_users_command && !is_existing_path(word)))
        found.emplace_back(secret, shown);
    }
    if (found.empty()) continue;
    std::string result;
    for (size_t at = 0; at < word.size();) {
      const auto match =
          std::ranges::find_if(found, [&](const auto& each) { return stands_at(word, at, each.first); });
      result += match == found.end() ? std::string_view(word).substr(at, 1) : match->second;
      at += match == found.end() ? 1 : match->first.size();
    }
    word = std::move(result);
  }
  return words;
}

std::vector<std::string> Secrets::conceal_variables(std::vector<std::string> variables,
                                                    const Action& action) const {
  for (std::string& variable : variables) {
    const std::string name = variable.substr(0, variable.find('='));
    if (!is_public_variable_ || !is_public_variable_(name)) variable = name + "=" + short_hash(variable);
  }
  return conceal_words(std::move(variables), action);
}

}  // namespace engine
