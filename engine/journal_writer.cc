#include "engine/journal_writer.h"

#include <algorithm>
#include <cctype>
#include <ctime>
#include <ranges>
#include <set>

#include "base/path.h"
#include "engine/journal_pack.h"

namespace engine {
namespace {

Journal::Source source_of(const Produced& produced) {
  return {static_cast<uint32_t>(produced.action), produced.output, produced.inner};
}

Journal::Links outputs_of(const Action& action, const Result* result) {
  Journal::Links links;
  for (size_t i = 0; result != nullptr && i < action.outputs.size(); ++i) {
    const Output& output = action.outputs[i];
    links.outputs.push_back(
        {output.name, output.publish, output.is_folder, result->outputs[i].digest, result->outputs[i].size});
  }
  if (result != nullptr && links.outputs.empty()) links.said = base::Digest::of(result->log);
  return links;
}

}  // namespace

JournalWriter::JournalWriter(Publisher& publisher, std::string folder,
                             std::function<bool(std::string_view)> is_public_variable)
    : publisher_(publisher), folder_(std::move(folder)), secrets_(std::move(is_public_variable)) {}

void JournalWriter::begin(Journal last) {
  has_begun_ = true;
  journal_ = std::move(last);
  ++journal_.build;
  for (Journal::Entry& entry : journal_.entries) entry.before = {};
  index_entries();
}

void JournalWriter::index_entries() {
  known_ = std::exchange(journal_.entries, {});
  by_name_.clear();
  by_name_.reserve(known_.size());
  for (const Journal::Entry& entry : known_) by_name_.emplace(entry.name, &entry - known_.data());
}

Journal::Entry* JournalWriter::find(std::string_view name) {
  if (!has_begun_)
    begin(folder_.empty() ? Journal()
                          : Journal::newest(publisher_.folders().on_disk(folder_)).value_or(Journal()));
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &known_[found->second];
}

Journal::Entry& JournalWriter::entry_for(std::string_view name) {
  if (Journal::Entry* found = find(name)) return *found;
  by_name_.emplace(name, known_.size());
  return known_.emplace_back(name);
}

void JournalWriter::note_only_changes() {
  begin(Journal::changes_in(publisher_.folders().on_disk(folder_)));
  notes_only_changes_ = true;
}

void JournalWriter::remember(std::string_view name, LastCost cost) {
  if (find(name) != nullptr) return;
  Journal::Entry& entry = entry_for(name);
  entry.microseconds = cost.microseconds;
  entry.peak_memory = cost.peak_memory;
}

void JournalWriter::note_all() {
  notes_only_changes_ = false;
  journal_.entries = std::move(known_);
  Journal whole = Journal::without_changes(publisher_.folders().on_disk(folder_)).value_or(Journal());
  const bool has_earlier_changes = journal_.build > whole.build + 1;
  auto products = whole.products;
  auto older = whole.older;
  whole.apply(journal_, journal_.build - 1);
  if (!has_earlier_changes) {
    whole.products = std::move(products);
    whole.older = std::move(older);
  }
  journal_ = std::move(whole);
  index_entries();
}

bool JournalWriter::has_invocation(const Action& action, const base::Digest& key) {
  const std::lock_guard lock(mutex_);
  // The journal that was written with a saved graph has every record's.
  if (folder_.empty() || notes_only_changes_) return true;
  const Journal::Entry* entry = find(action.name);
  return entry != nullptr && entry->key == key && entry->outcome != Event::Kind::Failed;
}

void JournalWriter::note(const KeyedAction& keyed, const base::Digest& key,
                         const std::vector<FileInfo>& reads, const Outcome& outcome) {
  if (folder_.empty()) return;
  const Action& action = keyed.action;
  const KeyParts parts = first_key_parts(keyed);
  const std::vector<std::string> arguments =
      secrets_.conceal_words({parts.arguments.begin(), parts.arguments.end()}, action);
  const std::vector<std::string> environment =
      secrets_.conceal_variables({parts.environment.begin(), parts.environment.end()}, action);
  Journal::Invocation invocation{.arguments = {arguments.begin(), arguments.end()},
                                 .environment = {environment.begin(), environment.end()},
                                 .settings = {parts.settings.begin(), parts.settings.end()},
                                 .sources = parts.sources,
                                 .observed = outcome.observed,
                                 .depends_on_location = outcome.depends_on_location,
                                 .kept = outcome.kept};
  invocation.inputs.reserve(parts.inputs.size());
  invocation.reads.reserve(reads.size());

  const std::lock_guard lock(mutex_);
  Journal::Entry& entry = entry_for(action.name);
  for (const FileInfo& input : parts.inputs) invocation.inputs.push_back(journal_.add(input));
  for (const FileInfo& read : reads) invocation.reads.push_back(journal_.add(read));

  // An action that is up to date comes here only if the journal had forgotten it, and that is no change.
  const bool is_news = outcome.how != Event::Kind::UpToDate;
  if (is_news && std::exchange(entry.changed, journal_.build) != journal_.build) {
    entry.before = entry.invocation;
    entry.failed_before = entry.outcome == Event::Kind::Failed;
  }
  entry.outcome = is_news ? outcome.how : Event::Kind::Cached;
  entry.needed = journal_.build;
  entry.kind = action.kind;
  entry.label = action.label;
  entry.links = {};
  entry.key = key;
  entry.invocation = journal_.add(invocation);
  if (outcome.took.count() > 0) entry.microseconds = outcome.took.count();
  // A run that failed may not have come to its peak.
  if (outcome.peak_memory > (outcome.how == Event::Kind::Failed ? entry.peak_memory : 0))
    entry.peak_memory = outcome.peak_memory;
}

LastCost JournalWriter::last_cost(const Action& action) {
  const std::lock_guard lock(mutex_);
  const Journal::Entry* entry = find(action.name);
  return entry == nullptr ? LastCost() : LastCost{entry->microseconds, entry->peak_memory};
}

// The highest layer comes first, since the first place of a path counts. The lowest of a tree without a base
// is large and in many views, so it stands for all that the others lack.
void JournalWriter::add_layers(const std::string& path, const LayeredTree& tree, const Graph& graph,
                               cache::Store& store) {
  std::vector<Journal::Place>& places = journal_.views.back();
  for (const Layer& layer : tree.layers | std::views::reverse) {
    const Produced* produced = layer.produced();
    if (produced == nullptr) continue;
    if (std::holds_alternative<Produced>(layer.content)) {
      places.push_back({journal_.keep(base::join(path, layer.path)), source_of(*produced)});
    } else if (&layer == &tree.layers.front() && std::holds_alternative<std::monostate>(tree.base)) {
      places.push_back({path, source_of(*produced)});
    } else if (const auto changes = store.pin_tree(graph.output(*produced).digest)) {
      for (const cache::TreeEntry& entry : changes->entries()) {
        if (entry.type == base::FileType::File && base::below(path, entry.path))
          places.push_back({journal_.keep(entry.path), source_of(*produced)});
      }
    }
  }
  if (const auto* base = std::get_if<ProducedTree>(&tree.base))
    places.push_back({path, source_of(base->from)});
}

uint32_t JournalWriter::add_view(const ViewSpec& view, const Graph& graph, cache::Store& store) {
  std::vector<Journal::Place>& places = journal_.views.emplace_back();
  for (const ViewMount& mount : view) {
    if (const auto* tree = std::get_if<ProducedTree>(&mount.source))
      places.push_back({mount.path, source_of(tree->from)});
    if (const auto* layered = std::get_if<LayeredTree>(&mount.source))
      add_layers(mount.path, *layered, graph, store);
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
  Journal::Links links = outputs_of(action, result);
  links.view = view;
  links.inputs.reserve(action.inputs.size());
  for (const Input& input : action.inputs) {
    const auto* produced = std::get_if<Produced>(&input.content);
    const auto* local = std::get_if<LocalFile>(&input.content);
    links.inputs.push_back(produced != nullptr ? source_of(*produced)
                           : local != nullptr  ? Journal::Source{.path = local->path}
                                               : Journal::Source());
  }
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
  const uint64_t last = journal_.build - 1;
  if (wanted.contains(last) && base::type_of(Journal::changes_path(folder)) == base::FileType::Absent) {
    pack_journal(folder, last, base::MappedFile(Journal::newest_path(folder)).bytes());
  } else if (wanted.contains(last)) {
    pack_journal(folder, last, Journal::newest(folder).value_or(Journal()).encode());
  }
  keep_journals(folder, wanted);
}

void JournalWriter::save_changes(const Graph& graph, const std::vector<ActionId>& looked_up) {
  const auto is_news = [&](const Journal::Entry& entry) { return entry.changed == journal_.build; };
  if (std::ranges::none_of(known_, is_news)) return;
  for (const ActionId id : looked_up) {
    const Action& action = graph.action(id);
    Journal::Entry& entry = entry_for(action.name);
    if (is_news(entry)) entry.links = journal_.add(outputs_of(action, graph.result(id).get()));
  }
  journal_.time = std::time(nullptr);
  journal_.entries = std::move(known_);
  journal_.compact();
  publisher_.text(Journal::changes_path(folder_), journal_.encode());
}

void JournalWriter::save(const Graph& graph, cache::Store& store, std::string context,
                         const std::vector<Product>& products) {
  // Enough for `why` to know a program that is seldom built, and no more.
  constexpr uint64_t remembered_builds = 200;
  if (folder_.empty()) return;
  find({});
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
      entry.links = {};
      used[found->second] = true;
    }
    entry.kind = action.kind;
    entry.label = action.label;
    const std::shared_ptr<const Result> result = graph.result(ActionId{id});
    if (entry.invocation.empty() || (!result && entry.needed != journal_.build)) continue;
    const auto [view, added] = views.try_emplace(action.view.get());
    if (added) view->second = add_view(*action.view, graph, store);
    entry.needed = journal_.build;
    entry.links = add_links(action, result.get(), view->second);
    has_news |= entry.changed == journal_.build;
  }
  for (size_t i = 0; i < known_.size(); ++i) {
    if (!used[i] && known_[i].needed + remembered_builds > journal_.build)
      journal_.entries.emplace_back(known_[i]).links = {};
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
  publisher_.list().discard(Journal::changes_path(folder_));
}

}  // namespace engine
