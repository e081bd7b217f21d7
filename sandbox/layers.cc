#include "sandbox/layers.h"

namespace sandbox {

std::string layer_target(std::string_view real_target) {
  return "=" + base::replace_all(base::replace_all(real_target, "%", "%25"), "/", "%2F");
}

std::optional<std::string> real_target(const cache::TreeEntry& link) {
  if (!link.target.starts_with('=')) return std::nullopt;
  return base::replace_all(base::replace_all(link.target.substr(1), "%2F", "/"), "%25", "%");
}

}  // namespace sandbox
