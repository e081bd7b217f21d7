#include "engine/journal_writer.h"

#include <algorithm>
#include <cctype>
#include <ctime>
#include <set>

#include "base/path.h"
#include "engine/journal_pack.h"

namespace engine {
namespace {

Journal::Source source_of(const Produced& produced) {
  return {static_cast<uint32_t>(produced.action), produced.output, produced.inner};
}

std::string short_hash(const std::string& text) {
  constexpr size_t digits = 12;
  return "sha256:" + base::Digest::of(text).hex().substr(0, digits);
}

// A variable may hold a secret, and people pass journals and audits on.
std::vector<std::string> without_secrets(std::vector<std::string> environment) {
  constexpr std::string_view plain[] = {"AR",   "CC",  "CCACHE_DISABLE",   "CXX",
                                        "PATH", "PWD", "SOURCE_DATE_EPOCH"};
  for (std::string& variable : environment) {
    const std::string name = variable.substr(0, variable.find('='));
    if (!name.ends_with("FLAGS") && std::ranges::count(plain, name) == 0)
      variable = name + "=" + short_hash(variable);
  }
  return environment;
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

JournalWriter::JournalWriter(Publisher& publisher, std::string folder)
    : publisher_(publisher), folder_(std::move(folder)) {
  if (!folder_.empty()) journal_ = Journal::newest(publisher.folders().on_disk(folder_)).value_or(Journal());
  ++journal_.build;
  known_ = std::exchange(journal_.entries, {});
  by_name_.reserve(known_.size());
  for (Journal::Entry& entry : known_) {
    entry.before = entry.links = {};
    by_name_.emplace(entry.name, &entry - known_.data());
  }
}

void JournalWriter::conceal(const std::string& name, const std::string& value) {
  constexpr std::string_view blanks = " \t\n\v\f\r";
  const size_t start = value.find_first_not_of(blanks);
  if (start == std::string::npos) return;
  const std::string trimmed = value.substr(start, value.find_last_not_of(blanks) + 1 - start);
  if (is_existing_path(trimmed)) return;
  const std::string shown = "${" + name + ":" + short_hash(value);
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

std::vector<std::string> JournalWriter::concealed(std::vector<std::string> words,
                                                  const Action& action) const {
  std::vector<std::pair<std::string_view, std::string_view>> found;
  for (std::string& word : words) {
    found.clear();
    for (const auto& [secret, shown] : secrets_) {
      // In the step's name, it is a part of the step's paths, such as the name of the profile.
      if (!base::contains(word, secret) || stands_in(action.name, secret)) continue;
      // Tenon's own flags, which audits read, may hold a part or a short value by chance.
      const bool is_whole = secret.size() >= shortest_secret && !shown.ends_with(part_ending);
      if (is_whole || word.starts_with("-D") || (action.kind == "run" && !is_existing_path(word)))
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

bool JournalWriter::has_invocation(const Action& action, const base::Digest& key) {
  const std::lock_guard lock(mutex_);
  const auto found = by_name_.find(action.name);
  return folder_.empty() || (found != by_name_.end() && known_[found->second].key == key &&
                             known_[found->second].outcome != Event::Kind::Failed);
}

void JournalWriter::note(const Action& action, const base::Digest& key, const PreparedView& view,
                         const std::vector<ResolvedInput>& inputs, const std::vector<FileInfo>& reads,
                         const Ending& ending) {
  if (folder_.empty()) return;
  const std::vector<std::string> settings = settings_of(action, view);
  const std::vector<std::string> environment = concealed(without_secrets(action.environment), action);
  const std::vector<std::string> masked =
      secrets_.empty() ? std::vector<std::string>() : concealed(action.arguments, action);
  const std::vector<std::string>& arguments = secrets_.empty() ? action.arguments : masked;
  Journal::Invocation invocation{{arguments.begin(), arguments.end()},
                                 {environment.begin(), environment.end()},
                                 {settings.begin(), settings.end()},
                                 {action.reads.begin(), action.reads.end()},
                                 {},
                                 {},
                                 ending.observed,
                                 ending.depends_on_location,
                                 ending.kept};
  invocation.inputs.reserve(inputs.size());
  invocation.reads.reserve(reads.size());
  const std::lock_guard lock(mutex_);
  for (const ResolvedInput& input : inputs) invocation.inputs.push_back(journal_.add(file_info_of(input)));
  for (const FileInfo& read : reads) invocation.reads.push_back(journal_.add(read));
  const auto [place, added] = by_name_.try_emplace(action.name, known_.size());
  Journal::Entry& entry = added ? known_.emplace_back(action.name) : known_[place->second];
  // Only the journal had forgotten it, which is no news.
  const bool is_news = ending.how != Event::Kind::UpToDate;
  if (is_news && std::exchange(entry.changed, journal_.build) != journal_.build) {
    entry.before = entry.invocation;
    entry.failed_before = entry.outcome == Event::Kind::Failed;
  }
  entry.outcome = is_news ? ending.how : Event::Kind::Cached;
  entry.needed = journal_.build;
  entry.key = key;
  entry.invocation = journal_.add(invocation);
  if (ending.took.count() > 0) entry.microseconds = ending.took.count();
}

std::chrono::microseconds JournalWriter::last_duration(const Action& action) {
  const std::lock_guard lock(mutex_);
  const auto found = by_name_.find(action.name);
  return std::chrono::microseconds(found == by_name_.end() ? 0 : known_[found->second].microseconds);
}

uint32_t JournalWriter::add_view(const ViewSpec& view) {
  std::vector<Journal::Place>& places = journal_.views.emplace_back();
  for (const ViewMount& mount : view) {
    if (const auto* tree = std::get_if<ProducedTree>(&mount.source))
      places.push_back({mount.path, source_of(tree->from)});
    if (const auto* sealed = std::get_if<SealedTree>(&mount.source); sealed && !sealed->identity.empty())
      places.push_back({mount.path, {.path = sealed->source}, sealed->identity});
    if (const auto* assembled = std::get_if<AssembledTree>(&mount.source)) {
      for (const auto& [path, file] : assembled->files) {
        if (const auto inner = base::below(assembled->inner, path))
          places.push_back({journal_.keep(base::join(mount.path, *inner)), source_of(file)});
      }
    }
  }
  return journal_.views.size() - 1;
}

std::string_view JournalWriter::add_links(const Action& action, const Result* result, uint32_t view) {
  Journal::Links links{view};
  links.inputs.reserve(action.inputs.size());
  for (const Input& input : action.inputs) {
    const auto* produced = std::get_if<Produced>(&input.content);
    const auto* local = std::get_if<LocalFile>(&input.content);
    links.inputs.push_back(produced != nullptr ? source_of(*produced)
                           : local != nullptr  ? Journal::Source{.path = local->path}
                                               : Journal::Source());
  }
  for (size_t i = 0; result != nullptr && i < action.outputs.size(); ++i) {
    const Output& output = action.outputs[i];
    links.outputs.push_back(
        {output.name, output.publish, output.is_folder, result->outputs[i].digest, result->outputs[i].size});
  }
  if (result != nullptr && links.outputs.empty()) links.said = base::Digest::of(result->log);
  return journal_.add(links);
}

void JournalWriter::keep_older(const std::vector<std::string>& last_products) {
  const std::string folder = publisher_.folders().on_disk(folder_);
  for (const std::string& path : last_products) journal_.older[path] = journal_.build - 1;
  std::erase_if(journal_.older, [&](const auto& product) {
    return journal_.products.contains(product.first) ||
           base::type_of(publisher_.folders().on_disk(product.first)) == base::FileType::Absent;
  });
  std::set<uint64_t> wanted;
  for (const auto& [path, build] : journal_.older) wanted.insert(build);
  if (const uint64_t last = journal_.build - 1; wanted.contains(last))
    pack_journal(folder, last, base::MappedFile(Journal::newest_path(folder)).bytes());
  keep_journals(folder, wanted);
}

void JournalWriter::save(const Graph& graph, std::string context, const std::vector<Product>& products) {
  // Enough for `why` to know a program that is seldom built, and no more.
  constexpr uint64_t remembered_builds = 200;
  if (folder_.empty()) return;
  journal_.time = std::time(nullptr);
  journal_.context = std::move(context);
  journal_.views.clear();
  journal_.entries.reserve(std::max(graph.size(), known_.size()));
  std::unordered_map<const ViewSpec*, uint32_t> views;
  std::vector<bool> used(known_.size());
  bool has_news = false;
  for (uint32_t id = 0; id < graph.size(); ++id) {
    const Action& action = graph.action(ActionId{id});
    Journal::Entry& entry = journal_.entries.emplace_back(action.name);
    if (const auto found = by_name_.find(action.name); found != by_name_.end()) {
      entry = known_[found->second];
      used[found->second] = true;
    }
    entry.kind = action.kind;
    entry.label = action.label;
    const std::shared_ptr<const Result> result = graph.result(ActionId{id});
    if (entry.invocation.empty() || (!result && entry.needed != journal_.build)) continue;
    const auto [view, added] = views.try_emplace(action.view.get());
    if (added) view->second = add_view(*action.view);
    entry.needed = journal_.build;
    entry.links = add_links(action, result.get(), view->second);
    has_news |= entry.changed == journal_.build;
  }
  for (size_t i = 0; i < known_.size(); ++i) {
    if (!used[i] && known_[i].needed + remembered_builds > journal_.build)
      journal_.entries.push_back(known_[i]);
  }

  std::vector<std::string> last_products;
  for (const auto& [path, entry] : std::exchange(journal_.products, {})) last_products.push_back(path);
  if (has_news) journal_.products.emplace(Journal::latest_work, 0);
  for (const Product& product : products) {
    if (graph.result(product.action)) journal_.products[product.path] = static_cast<uint32_t>(product.action);
  }
  keep_older(last_products);
  journal_.compact();
  publisher_.text(Journal::newest_path(folder_), journal_.encode());
}

}  // namespace engine
