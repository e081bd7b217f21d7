#include "actions/fetch/program/git_source.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/fetch/program/attempts.h"
#include "actions/fetch/program/one_line.h"
#include "base/text.h"

namespace actions {
namespace {

struct RefKind {
  std::string_view prefix;
  std::string_view key;  // in the manifest
};

constexpr RefKind tags{"refs/tags/", "tag"};
constexpr RefKind branches{"refs/heads/", "branch"};

const RefKind& kind_of(const std::string& ref) { return ref.starts_with(tags.prefix) ? tags : branches; }

// "tag 'v1'".
std::string described(const std::string& ref) {
  if (ref == "HEAD") return "default branch";
  const RefKind& kind = kind_of(ref);
  return fmt::format("{} '{}'", kind.key, ref.substr(std::min(kind.prefix.size(), ref.size())));
}

std::string help_for_missing(const std::string& ref, const Refs& refs) {
  if (refs.empty()) return "the repository is empty; check the URL";
  if (ref == "HEAD") return "name a `branch`, a `tag` or a `rev`";
  const RefKind& kind = kind_of(ref);
  const RefKind& other = &kind == &tags ? branches : tags;
  const std::string name = ref.substr(kind.prefix.size());
  if (refs.contains(std::string(other.prefix) + name))
    return fmt::format("there is a {0} of that name: write `{0} = \"{1}\"`", other.key, name);

  std::vector<std::string> names;
  for (const auto& [full, target] : refs) {
    if (full.starts_with(kind.prefix)) names.push_back(one_line(full.substr(kind.prefix.size())));
  }
  if (names.empty()) return fmt::format("it has no {} at all; name a `{}` or a `rev`", kind.key, other.key);
  // Among versions, many are one edit away, and a lost or added "v" is the likeliest.
  auto near = std::ranges::find_if(
      names, [&](const auto& known) { return known == "v" + name || "v" + known == name; });
  if (const auto suggestion = near != names.end() ? *near : base::nearest(name, names))
    return fmt::format("did you mean '{}'?", *suggestion);
  constexpr ptrdiff_t most_listed = 8;
  names.erase(names.begin(), names.end() - std::min(most_listed, std::ssize(names)));
  return "choose one that it has, such as " + base::join_words(names, ", ");
}

}  // namespace

GitSource::GitSource(const FetchSettings& settings, const std::string& url)
    : settings_(settings), written_url_(url) {
  try {
    url_ = Url::of_repository(url);
  } catch (const base::Error&) {
    url_ = remote().url();  // a git:// URL, say, that only its rewriting makes usable
  }
}

GitRemote& GitSource::remote() { return remote_ ? *remote_ : remote_.emplace(settings_, written_url_); }

Repository& GitSource::repository() {
  return repository_ ? *repository_ : repository_.emplace(settings_.repositories, url_);
}

void GitSource::repairing(const std::function<void()>& work) {
  for (bool is_fresh = false;; is_fresh = true) {
    try {
      return work();
    } catch (const ObjectFault& fault) {
      if (!repository_ || is_fresh) {
        throw unreachable(url_, std::string("the repository is damaged or incomplete: ") + fault.what(),
                          "run `git fsck` in it");
      }
      repository_->clear();
    }
  }
}

ObjectId GitSource::resolve_ref(const std::string& name) {
  const Refs& refs = remote().refs(name == "HEAD");
  if (const auto found = refs.find(name); found != refs.end()) return found->second.commit;
  throw base::Error("PKG0006", fmt::format("{} has no {}", url_.shown(), described(name)),
                    help_for_missing(name, refs));
}

ObjectId GitSource::resolve_rev(const std::string& digits) {
  std::optional<ObjectId> commit;
  if (digits.size() <= 40) {
    repairing([&] {
      commit = repository().find_commit(digits);
      if (commit) return;
      // No server looks up a short id for us.
      is_object_id(digits) ? fetch_commit(digits, "") : fetch_all(GitRemote::Extent::Commits);
      commit = repository().find_commit(digits);
    });
  }
  if (commit) return *commit;
  throw base::Error("PKG0006", fmt::format("{} has no commit {}", url_.shown(), digits),
                    "check `rev`, and that the commit was pushed; one that is on no branch or tag needs all "
                    "40 digits");
}

void GitSource::fetch_all(GitRemote::Extent extent) {
  std::set<ObjectId> tips;
  for (const auto& [name, ref] : remote().refs()) tips.insert(ref.id);
  remote().fetch(tips, extent, repository());
}

// From the smallest transfer to the largest.
void GitSource::fetch_commit(const ObjectId& id, const std::string& ref) {
  const auto has_it = [&] {
    const std::optional<ObjectId> commit = repository().find_commit(id);
    return commit && repository().root_of(*commit);
  };
  const Refs& refs = remote().refs(ref == "HEAD");
  const auto tip = std::ranges::find(refs, id, [](const auto& entry) { return entry.second.commit; });
  if (tip != refs.end()) return remote().fetch({tip->second.id}, GitRemote::Extent::Snapshot, repository());
  if (remote().fetch_by_id(id, repository()) && has_it()) return;
  if (const auto moved = refs.find(ref); moved != refs.end()) {
    remote().fetch({moved->second.id}, GitRemote::Extent::Everything, repository());
    if (has_it()) return;
  }
  fetch_all(GitRemote::Extent::Everything);
}

void GitSource::with_commit(const ObjectId& commit, const std::string& ref, const User& use) {
  repairing([&] {
    std::optional<ObjectId> root = repository().root_of(commit);
    if (!root) {
      fetch_commit(commit, ref);
      root = repository().root_of(commit);
    }
    if (!root) throw gone(commit, ref);
    use(repository(), *root);
  });
}

base::Error GitSource::gone(const ObjectId& commit, const std::string& ref) {
  std::string message = fmt::format("{} no longer has the commit {}", url_.shown(), commit);
  const Refs& refs = remote().refs(ref == "HEAD");
  if (const auto now = refs.find(ref); now == refs.end()) {
    if (!ref.empty()) message += fmt::format(", nor its {}", described(ref));
  } else if (now->second.commit == commit) {
    return {"PKG0006", fmt::format("the {} of {} names no commit", described(ref), url_.shown()),
            "choose another revision"};
  } else {
    message += fmt::format(": its {} was moved, and now points to {}", described(ref), now->second.commit);
  }
  return {"PKG0008", message, "if you trust what the repository holds now, take it with `tenon update`"};
}

}  // namespace actions
