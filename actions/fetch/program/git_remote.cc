#include "actions/fetch/program/git_remote.h"

#include <fmt/core.h>

#include "actions/fetch/program/attempts.h"
#include "actions/fetch/program/git_failure.h"
#include "actions/fetch/program/http.h"
#include "actions/fetch/program/one_line.h"
#include "base/text.h"
#include "base/url.h"
#include "net/http.h"
#include "net/url.h"

namespace actions {
namespace {

constexpr const char* remote_name = "tenon-source";
constexpr std::string_view refs_path = "/info/refs";
// `printf` is built into the shell, so the login is in no process's arguments.
constexpr const char* credential_helper =
    R"(!f() { printf 'username=%s\npassword=%s\n' "$TENON_GIT_USER" "$TENON_GIT_PASSWORD"; }; f)";

std::string remote_key(std::string_view name) { return fmt::format("remote.{}.{}", remote_name, name); }

Url rewritten(const FetchSettings& settings, const std::string& url) {
  const GitResult result =
      run_git(settings, {.path = "git's settings", .is_bare = true},
              {.arguments = {"ls-remote", "--get-url", remote_name}, .config = {{remote_key("url"), url}}});
  if (result.status != 0 || !result.output.ends_with('\n'))
    throw base::Error("PKG0007", "git cannot run: " + one_line(base::mask_credentials(result.errors)),
                      "check that `git config --list` works");
  return Url::of_repository(result.output.substr(0, result.output.size() - 1));
}

// The URL for git: without a secret, and without a query, to which git would append its own paths.
std::string public_address(Url url) {
  url.query.clear();
  return url.shown();
}

}  // namespace

Refs parse_refs(std::string_view listing, const Url& source) {
  Refs refs;
  while (!listing.empty()) {
    const std::vector<std::string> words = base::split(base::pop_line(listing), "\t");
    if (words.size() != 2) continue;
    const std::string& id = words[0];
    const std::string& name = words[1];
    if (id.size() == 64) {
      throw unreachable(source, "the repository names its objects by SHA-256, which Tenon cannot read",
                        "use an archive of it, through `url`");
    }
    // A clone on this machine keeps most of its branches under refs/remotes.
    const bool is_wanted = name == "HEAD" || name.starts_with("refs/heads/") ||
                           name.starts_with("refs/tags/") || source.scheme == Scheme::File;
    if (!is_object_id(id) || !is_wanted) continue;
    if (!name.ends_with("^{}")) {
      refs[name] = {id, id};
    } else if (const auto tag = refs.find(name.substr(0, name.size() - 3)); tag != refs.end()) {
      tag->second.commit = id;
    }
  }
  return refs;
}

GitRemote::GitRemote(const FetchSettings& settings, const std::string& url)
    : settings_(settings), source_(rewritten(settings, url)), logins_(source_), address_(source_) {
  // Git asks without a login first, and uses this one only after a 401.
  if (source_.is_http() && !source_.has_password()) take_next_login();
}

const Refs& GitRemote::refs(bool needs_head) {
  if (refs_) return *refs_;
  GitCommand command{.arguments = {"ls-remote"}};
  if (!needs_head && source_.scheme != Scheme::File) command.arguments = {"ls-remote", "--heads", "--tags"};
  try {
    const GitResult result = contact(command);
    // Git may take a web page for an empty repository.
    if (base::contains(last_http_head(result.trace).content_type, "html")) throw no_repository(source_);
    return refs_.emplace(parse_refs(result.output, source_));
  } catch (const base::Error& error) {
    if (source_.query.empty()) throw;
    base::Diagnostic diagnostic = error.diagnostic();
    diagnostic.notes.emplace_back(
        "git cannot send a URL's query; give a token as a login, or in `http.extraHeader`");
    throw base::Error(diagnostic);
  }
}

void GitRemote::fetch(const std::set<ObjectId>& wanted, Extent extent, Repository& into) {
  if (wanted.empty()) return;
  if (extent != Extent::Everything) {
    try {
      return fetch_pack(wanted, extent == Extent::Snapshot ? "--depth=1" : "--filter=tree:0", into);
    } catch (const GitRefusal&) {  // not every server allows these options
    }
  }
  fetch_pack(wanted, "", into);
}

bool GitRemote::fetch_by_id(const ObjectId& commit, Repository& into) {
  try {
    fetch_pack({commit}, "--depth=1", into);
    return true;
  } catch (const GitRefusal&) {
    return false;
  }
}

void GitRemote::fetch_pack(const std::set<ObjectId>& wanted, const std::string& option, Repository& into) {
  GitCommand command{
      .arguments = {"fetch", "--stdin", "--progress", "--no-tags", "--no-prune", "--no-recurse-submodules",
                    "--no-auto-gc", "--no-write-fetch-head", "--no-write-commit-graph", "--update-shallow"},
      // The result must be one pack, whatever the user has set. Checkout checks what is unsafe in it.
      .config = {{"fetch.unpackLimit", "1"},
                 {"fetch.fsckObjects", "false"},
                 {"fetch.bundleURI", ""},
                 {"core.hooksPath", "/dev/null"},
                 {"core.fsmonitor", "false"},
                 {"core.fsync", "none"}}};
  if (!option.empty()) command.arguments.push_back(option);
  for (const ObjectId& id : wanted) command.input += id + "\n";
  into.add_packs([&](const std::string& folder) {
    command.repository = folder;
    contact(command);
  });
}

GitResult GitRemote::contact(const GitCommand& command) {
  if (settings_.offline && source_.scheme != Scheme::File) throw not_cached(source_);
  GitResult result;
  with_retries(settings_, [&] {
    for (int redirects = 0; (result = attempt(command)).status != 0;) {
      const HttpHead head = last_http_head(result.trace);
      const bool has_written_password = source_.has_password() && source_.shares_login_with(address_);
      if (head.status / 100 == 3 && !head.location.empty()) {
        if (++redirects > most_redirects) throw too_many_redirects(source_);
        follow(head.location);
      } else if (head.status == 401 && !address_.login.empty() && !has_written_password) {
        take_next_login();
      } else {
        throw_git_failure(source_, address_, result);
      }
    }
  });
  return result;
}

GitResult GitRemote::attempt(GitCommand command) {
  if (!command.repository.empty()) {
    base::remove_tree(command.repository);
    GitResult made =
        run_git(settings_, source_,
                {.arguments = {"init", "--quiet", "--bare", "--template=", "--object-format=sha1"},
                 .repository = command.repository});
    if (made.status != 0) return made;
  }
  // Git rewrites a URL once. Spending that on an alias keeps the user's insteadOf from applying twice.
  const std::string alias = std::string(remote_name) + ":";
  command.config.emplace_back(remote_key("url"), alias);
  command.config.emplace_back("url." + public_address(address_) + ".insteadOf", alias);
  command.arguments.emplace_back(remote_name);
  command.variables.push_back("GIT_ALLOW_PROTOCOL=" + std::string(address_.scheme_name()));
  if (address_.is_http()) configure_http(command);
  if (address_.scheme == Scheme::Ssh) configure_ssh(command);
  return run_git(settings_, source_, command);
}

void GitRemote::configure_http(GitCommand& command) const {
  // A setting for a URL beats one for all, and the longest URL wins.
  const auto force = [&](const std::string& name, const char* value) {
    command.config.emplace_back("http." + name, value);
    command.config.emplace_back("http." + public_address(address_) + "." + name, value);
  };
  force("sslVerify", "true");
  force("followRedirects", "false");
  // Unless git sets a login, libcurl reads this file, even its `default` entry. `emptyAuth` sets an empty
  // login, which prevents that.
  const std::string netrc = base::environment_variable("HOME").value_or("") + "/.netrc";
  if (base::type_of(netrc) != base::FileType::Absent) force("emptyAuth", "true");

  const net::TlsFiles tls = net::TlsFiles::from_environment();
  if (!tls.ca_file.empty() && !is_configured("http.sslCAInfo"))
    command.config.emplace_back("http.sslCAInfo", tls.ca_file);
  if (!tls.ca_folder.empty() && !is_configured("http.sslCAPath"))
    command.config.emplace_back("http.sslCAPath", tls.ca_folder);

  // Only for this origin, since git also asks helpers for a proxy's password.
  const std::string section = "credential." + address_.origin();
  if (!address_.login.empty()) {
    const net::Login login = net::decode_login(address_.login);
    if (base::contains(login.user + login.password, "\n"))
      throw unreachable(source_, "its login holds a line break", "remove it");
    command.config.emplace_back(section + ".helper", "");  // or the user's helpers would store this login
    command.config.emplace_back(section + ".helper", credential_helper);
    command.variables.push_back("TENON_GIT_USER=" + login.user);
    command.variables.push_back("TENON_GIT_PASSWORD=" + login.password);
  } else if (!source_.login.empty() && source_.shares_login_with(address_)) {
    command.config.emplace_back(section + ".username", net::decode_login(source_.login).user);
  }
}

// Without a terminal ssh cannot prompt in any case, but it would try empty passwords.
void GitRemote::configure_ssh(GitCommand& command) const {
  if (!base::environment_variable("GIT_SSH") && !is_configured("core.sshCommand"))
    command.config.emplace_back("core.sshCommand", "ssh -o BatchMode=yes");
}

bool GitRemote::is_configured(const std::string& key) const {
  GitCommand command{.arguments = {"config", "--get", key}};
  if (address_.is_http()) command.arguments = {"config", "--get-urlmatch", key, public_address(address_)};
  return run_git(settings_, source_, command).status == 0;
}

void GitRemote::follow(const std::string& location) {
  std::string asked = public_address(address_);
  while (asked.ends_with('/')) asked.pop_back();
  Url next = redirect_target(source_, address_,
                             net::resolve_url(asked + std::string(refs_path), location).value_or(""));
  if (!next.path.ends_with(refs_path)) throw no_repository(source_);
  next.path.resize(next.path.size() - refs_path.size());
  address_ = std::move(next);
  if (address_.login.empty()) take_next_login();
}

void GitRemote::take_next_login() { address_.login = logins_.next(address_).value_or(Url()).login; }

}  // namespace actions
