#include "audit/subject.h"

#include <fmt/core.h>

#include <set>

#include "actions/link/binary.h"
#include "actions/paths.h"
#include "audit/build_info.h"
#include "project/outputs/output_base.h"
#include "project/workspace.h"

namespace audit {
namespace {

using engine::Journal;

struct Candidate {
  std::string path;
  BuildInfo::Artifact artifact;
  uint32_t entry = 0;
  base::Digest digest;
  size_t journal = 0;
  std::string package_folder;  // absolute

  bool is_called(const std::string& word) const {
    return word == artifact.name || word == artifact.package + ":" + artifact.name;
  }
};

// The outputs of one folder that some journal vouches for.
struct Outputs {
  std::vector<Journal> journals;
  std::vector<Candidate> all;

  Outputs(const engine::Folders& folders, const std::string& folder) {
    const std::string kept = folders.on_disk(journals_in(folder));
    std::optional<Journal> newest = Journal::newest(kept);
    if (!newest) return;
    std::map<std::string, uint64_t, std::less<>> builds = newest->older;
    builds.erase(std::string(Journal::latest_work));
    for (const auto& [path, entry] : newest->products) builds[path] = newest->build;
    std::set<uint64_t> seen{newest->build};
    add(std::move(*newest), builds);
    for (const auto& [path, build] : builds) {
      if (!seen.insert(build).second) continue;
      if (std::optional<Journal> older = Journal::of_product(kept, path)) add(std::move(*older), builds);
    }
  }

  void add(Journal journal, const std::map<std::string, uint64_t, std::less<>>& builds) {
    const BuildInfo info = build_info_of(journal);
    base::TextMap<std::string> package_folders;
    for (const SourceRoot& root : info.source_roots) {
      if (root.origin.kind == Origin::Kind::Package) package_folders.emplace(root.origin.name, root.disk);
    }
    for (const auto& [path, artifact] : info.artifacts) {
      const auto product = journal.products.find(path);
      const auto build = builds.find(path);
      if (product == journal.products.end() || build == builds.end() || build->second != journal.build)
        continue;
      all.push_back({path, artifact, product->second, digest_at(journal, product->second, path),
                     journals.size(), package_folders[artifact.package]});
    }
    journals.push_back(std::move(journal));
  }

  Subject take(const engine::Folders& folders, const Candidate& chosen, std::string file) {
    return {folders,         chosen.path,
            std::move(file), std::move(journals[chosen.journal]),
            chosen.entry,    cache::Settings::from_environment().folder};
  }
};

[[noreturn]] void refuse_changed(const std::string& path, const base::Digest& built,
                                 const base::Digest& found) {
  throw base::Error(
      {.code = "AUD0002",
       .message = fmt::format("'{}' was changed after it was built", path),
       .help = "build again to restore it; to strip it, set `strip` in the profile",
       .notes = {"the build made sha256:" + built.hex(), "the file is now sha256:" + found.hex()}});
}

std::optional<Subject> by_file(const engine::Folders& folders, const std::string& file) {
  const base::Digest digest = base::Digest::of(base::MappedFile(file).bytes());
  std::optional<Subject> original;
  for (const std::string& folder : project::output_folders(folders)) {
    Outputs outputs(folders, folder);
    for (const Candidate& candidate : outputs.all) {
      if (base::real_path(folders.on_disk(candidate.path)) == file)
        return outputs.take(folders, candidate, file);
    }
    const auto same = std::ranges::find(outputs.all, digest, &Candidate::digest);
    if (same != outputs.all.end() && !original) original = outputs.take(folders, *same, file);
  }
  return original;
}

[[noreturn]] void refuse_unknown(const engine::Folders& folders, const std::string& folder,
                                 const std::string& word, const Outputs& outputs) {
  base::Diagnostic unknown{"AUD0001",
                           word.empty() ? fmt::format("nothing has been built in {}", folder)
                                        : fmt::format("no build has made '{}' in {}", word, folder),
                           "build it first, with the same --profile and --target"};
  if (base::type_of(folders.on_disk(base::join(folder, ".build"))) == base::FileType::Folder)
    unknown.notes.emplace_back(
        "a binary that a CMake or Meson project links or changes with a command of its own has no record");
  std::vector<std::string> names;
  names.reserve(outputs.all.size());
  for (const Candidate& candidate : outputs.all) names.push_back(candidate.artifact.name);
  if (const std::optional<std::string> meant = base::nearest(word, names))
    unknown.help = fmt::format("did you mean `{}`?", *meant);
  for (const std::string& other : project::output_folders(folders)) {
    for (const Candidate& candidate : Outputs(folders, other).all) {
      if (word.empty() || candidate.artifact.name == word)
        unknown.help = fmt::format("build it first, or name the one in {}", candidate.path);
    }
  }
  throw base::Error(unknown);
}

}  // namespace

struct Subjects::State {
  engine::Folders folders;
  Outputs outputs;
  std::optional<Subject> lent;
  size_t lent_journal = 0;
};

Subjects::Subjects(const engine::Folders& folders, const std::string& folder)
    : state_(std::make_unique<State>(folders, Outputs(folders, folder))) {}

Subjects::~Subjects() = default;

const Subject* Subjects::of_copy(std::string_view name, std::string_view bytes) {
  auto& [folders, outputs, lent, lent_journal] = *state_;
  if (lent) outputs.journals[lent_journal] = std::move(lent->journal);
  lent.reset();
  auto found = std::ranges::find(outputs.all, base::Digest::of(bytes), &Candidate::digest);
  if (found == outputs.all.end()) {
    found = std::ranges::find_if(outputs.all, [&](const Candidate& output) {
      if (base::basename(output.path) != name) return false;
      const base::MappedFile linked(state_->folders.on_disk(output.path));
      return base::Digest::of(linked.bytes()) == output.digest &&
             actions::has_same_code(bytes, linked.bytes());
    });
  }
  if (found == outputs.all.end()) return nullptr;
  lent_journal = found->journal;
  return &lent.emplace(outputs.take(folders, *found, folders.on_disk(found->path)));
}

std::string split_symbols_of(const Subject& subject) {
  for (const Journal::Made& made : subject.journal.links(subject.entry).outputs) {
    if (made.published != subject.path && is_split_symbols(made.published))
      return std::string(made.published);
  }
  return {};
}

std::string journals_in(const std::string& folder) { return base::join(folder, actions::audit_folder); }

Subject find_subject(const engine::Folders& folders, const std::string& folder, const std::string& start,
                     const std::string& word) {
  Outputs outputs(folders, folder);
  std::vector<const Candidate*> named;
  // A file's name tells a program from the library of its package.
  for (const Candidate& candidate : outputs.all) {
    if (base::basename(candidate.path) == word) named.push_back(&candidate);
  }
  for (const Candidate& candidate : named.empty() ? std::span(outputs.all) : std::span<Candidate>()) {
    const bool is_shipped = candidate.artifact.kind != "test" && candidate.artifact.kind != "bench" &&
                            candidate.artifact.kind != "symbols";
    if (word.empty() ? is_shipped : candidate.is_called(word)) named.push_back(&candidate);
  }
  // In a member's folder, that member's outputs come first.
  if (const std::string package = project::find_package(start); package != folders.root) {
    const auto is_elsewhere = [&](const Candidate* candidate) {
      return candidate->package_folder != package;
    };
    if (!std::ranges::all_of(named, is_elsewhere)) std::erase_if(named, is_elsewhere);
  }
  // What the last build made comes before what earlier ones did.
  if (word.empty() && !named.empty() && named[0]->journal == 0)
    std::erase_if(named, [](const Candidate* candidate) { return candidate->journal != 0; });
  if (named.size() == 1) return outputs.take(folders, *named[0], folders.on_disk(named[0]->path));
  if (named.size() > 1) {
    std::vector<std::string> paths;
    paths.reserve(named.size());
    for (const Candidate* candidate : named) paths.push_back(candidate->path);
    throw base::Error("CLI0001",
                      word.empty() ? "several outputs have been built"
                                   : fmt::format("several outputs are called '{}'", word),
                      "name one of: " + base::join_words(paths, ", "));
  }
  const std::optional<std::string> file =
      base::real_path(word.starts_with('/') ? word : base::join(start, word));
  if (!file || base::type_of(*file) != base::FileType::File) refuse_unknown(folders, folder, word, outputs);
  if (std::optional<Subject> found = by_file(folders, *file)) return std::move(*found);
  throw base::Error("AUD0001",
                    fmt::format("'{}' is no output of this project as last built, nor a copy of one", word),
                    "name a program or a library in out/, after building it");
}

void require_unchanged(const Subject& subject, std::string_view bytes) {
  if (base::type_of(subject.file) == base::FileType::Absent)
    throw base::Error("AUD0001", fmt::format("'{}' was removed after it was built", subject.path),
                      "build it again");
  const base::Digest built = digest_at(subject.journal, subject.entry, subject.path);
  if (const base::Digest found = base::Digest::of(bytes); found != built)
    refuse_changed(subject.path, built, found);
}

void require_unchanged(const engine::Folders& folders, const std::string& folder,
                       const std::vector<std::string>& names) {
  for (const Candidate& output : Outputs(folders, folder).all) {
    if (names.empty() ? output.journal != 0 : std::ranges::none_of(names, [&](const std::string& name) {
          return output.is_called(name);
        }))
      continue;
    const std::string file = folders.on_disk(output.path);
    const base::Digest found = base::Digest::of(base::MappedFile(file).bytes());
    if (found != output.digest && base::type_of(file) != base::FileType::Absent)
      refuse_changed(output.path, output.digest, found);
  }
}

}  // namespace audit
