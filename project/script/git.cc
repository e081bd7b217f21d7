// `ctx.git()`. It asks the user's git, which knows linked worktrees, shallow clones and packed refs. Each
// later build asks again, since an edit to any tracked file may change the answer.
#include <fmt/core.h>

#include "project/repository.h"
#include "project/script/context.h"

namespace project {
namespace {

struct Revision {
  std::string commit;
  std::string description;
  bool is_dirty = false;
};

// So that `tenon watch` wakes at a commit or a tag.
void look_at_head(const Repository& repository, engine::Reads& reads) {
  for (const char* name : {"HEAD", "logs/HEAD"}) reads.stamp(base::join(repository.folder, name));
  reads.stamp(base::join(repository.common, "packed-refs"));
  reads.list(base::join(repository.common, "refs/tags"));
}

std::string ask_git(const std::string& work_tree, const std::vector<std::string>& arguments,
                    engine::Reads& reads, const starlark::Call& call) {
  std::vector<std::string> command = git_in(work_tree);
  base::append(command, arguments);
  engine::CommandOutput output = reads.output_of(command);
  constexpr int not_found = 127;
  if (output.status == not_found)
    call.fail("it needs git, which this machine lacks", "install git, or put it on PATH");
  if (output.status != 0) {
    std::string_view words = output.text;
    call.fail(fmt::format("git cannot read the repository in '{}': {}", work_tree, base::pop_line(words)),
              "run `git status` there, and do as it says");
  }
  return std::move(output.text);
}

std::optional<Revision> revision_of_folder(const std::string& folder, engine::Reads& reads,
                                           const starlark::Call& call) {
  constexpr std::string_view commit_line = "# branch.oid ";
  const std::optional<Repository> repository = find_repository(folder, reads);
  if (!repository) return std::nullopt;
  look_at_head(*repository, reads);
  Revision revision;
  for (const std::string& line : base::split(
           ask_git(repository->work_tree,
                   {"status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=no"},
                   reads, call),
           "\n")) {
    if (line.starts_with(commit_line)) revision.commit = line.substr(commit_line.size());
    revision.is_dirty |= !line.starts_with('#');
  }
  if (revision.commit == "(initial)") return std::nullopt;
  const std::string described =
      ask_git(repository->work_tree, {"describe", "--tags", "--always"}, reads, call);
  revision.description = described.substr(0, described.find('\n')) + (revision.is_dirty ? "-dirty" : "");
  return revision;
}

// It has no history here, so its tag or its commit must describe it.
std::optional<Revision> revision_of_fetched(const Package& package, const Sources& sources) {
  constexpr size_t short_id = 7;
  const Package* origin = &package;
  while (origin->is_fetched() && origin->named->kind == Source::Kind::Path && origin->named_by->is_fetched())
    origin = origin->named_by;
  const std::string commit = sources.lock().commit_of({origin->name()});
  if (origin->named->kind != Source::Kind::Git || commit.empty()) return std::nullopt;
  const bool is_patched = !origin->named->patches.empty();
  return Revision{commit,
                  (origin->named->pin == "tag" ? origin->named->revision : commit.substr(0, short_id)) +
                      (is_patched ? "-dirty" : ""),
                  is_patched};
}

}  // namespace

starlark::Value ScriptContext::git(const Call& call) {
  call.unpack({});
  const Package& package = files_.package();
  const std::optional<Revision> revision = package.is_fetched()
                                               ? revision_of_fetched(package, inputs_.sources)
                                               : revision_of_folder(package.folder, engine_.reads(), call);
  if (!revision) return {};
  starlark::Interpreter& star = call.interpreter();
  return star.structure({{"commit", star.string(revision->commit)},
                         {"describe", star.string(revision->description)},
                         {"dirty", Value::boolean(revision->is_dirty)}},
                        "git");
}

}  // namespace project
