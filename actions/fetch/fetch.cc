#include "actions/fetch/fetch.h"

#include <algorithm>
#include <cctype>

#include "actions/helper.h"
#include "actions/kinds.h"
#include "actions/paths.h"
#include "base/url.h"

namespace actions {
namespace {

engine::Action network_action(const std::vector<std::string>& arguments, const std::vector<std::string>& urls,
                              const Network& network) {
  engine::Action action = helper_action({"tenon-fetch", 1}, arguments);
  action.kind = kind("fetch");
  // One source that is out of reach should not hide the others that are.
  action.policy = {.confinement = engine::Confinement::Network, .made_once = true, .stops_build = false};
  std::vector<std::string>& environment = action.unkeyed_environment;
  environment = base::environment_variables();
  std::erase_if(environment, [](const std::string& variable) {
    return variable.starts_with("TMPDIR=") ||
           (variable.starts_with("TENON_FETCH_") && !variable.starts_with("TENON_FETCH_TIMEOUT="));
  });
  environment.push_back("TENON_FETCH_URLS=" + base::join_words(urls, "\n"));
  environment.push_back("TENON_FETCH_REPOSITORIES=" + network.repositories);
  environment.push_back("TENON_FETCH_PROGRESS=" + network.progress);
  if (network.offline) environment.emplace_back("TENON_FETCH_OFFLINE=1");
  return action;
}

}  // namespace

engine::Action download_action(const std::vector<std::string>& urls, const std::optional<base::Digest>& hash,
                               bool by_hash_alone, const Network& network) {
  engine::Action action = network_action({"download", output_path("file")}, urls, network);
  action.outputs = {{"file"}};
  action.policy.cacheable = hash.has_value();
  if (hash) action.arguments.push_back(hash->hex());
  if (by_hash_alone) {
    action.known_output = hash;
  } else {
    for (const std::string& url : urls) action.salt += base::without_login(url) + "\n";
  }
  return action;
}

engine::Action resolve_action(const std::string& url, std::string_view kind, const std::string& name,
                              const Network& network) {
  engine::Action action = network_action({"resolve", std::string(kind)}, {url}, network);
  if (!name.empty()) action.arguments.push_back(name);
  action.kind = actions::kind("resolve");
  action.output = output_path("commit");
  action.outputs = {{"commit"}};
  action.policy.cacheable = false;
  return action;
}

engine::Action checkout_action(const std::string& url, const std::string& commit, const std::string& ref,
                               const std::optional<std::vector<std::string>>& submodules,
                               const Network& network) {
  engine::Action action = network_action({"checkout", commit, output_path("tree")}, {url}, network);
  if (submodules) {
    action.arguments.emplace_back("only");
    base::append(action.arguments, *submodules);
  }
  if (!ref.empty()) action.unkeyed_environment.push_back("TENON_FETCH_REF=" + ref);
  action.salt = repository_identity(url);
  action.outputs = {{.name = "tree", .is_folder = true}};
  return action;
}

std::string repository_identity(std::string_view url) {
  std::string text = base::without_git_suffix(base::without_credentials(url));
  const size_t scheme = text.find("://");
  const size_t path = scheme == std::string::npos ? text.find(':') : text.find('/', scheme + 3);
  for (size_t i = 0; i < std::min(path, text.size()); ++i) {
    text[i] = static_cast<char>(std::tolower(static_cast<unsigned char>(text[i])));
  }
  return text;
}

}  // namespace actions
