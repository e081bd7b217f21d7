#include "engine/journal.h"

#include "base/bytes.h"
#include "base/file.h"
#include "engine/journal_pack.h"

namespace engine {
namespace {

constexpr std::string_view format = "tenon journal 2";
// It may still vouch for outputs.
constexpr std::string_view format_without_memory = "tenon journal 1";

void write(base::Writer& writer, const Journal::Source& source) {
  writer.number(source.maker ? *source.maker + 1 : 0).number(source.output).text(source.path);
}

// A maker comes before whatever takes from it, so no walk over a journal can loop.
Journal::Source read_source(base::Reader& reader, size_t before) {
  const auto maker = static_cast<uint32_t>(reader.index(before + 1));
  return {maker == 0 ? std::nullopt : std::optional(maker - 1), static_cast<uint32_t>(reader.number()),
          reader.text()};
}

bool has_digest(const FileInfo& file_info) {
  return !file_info.sealed && (file_info.type == base::FileType::File || file_info.listed);
}

std::optional<Journal> decoded(std::string bytes) {
  try {
    return Journal::decode(std::move(bytes));
  } catch (const base::Malformed&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<Journal> Journal::without_changes(const std::string& folder) {
  return decoded(base::read_file(newest_path(folder)).value_or(""));
}

std::optional<Journal> Journal::newest(const std::string& folder) try {
  std::optional<Journal> journal = without_changes(folder);
  if (!journal) return journal;
  if (const Journal changes = changes_in(folder); changes.build > journal->build)
    journal->apply(changes, changes.build);
  return journal;
} catch (const base::Malformed&) {
  return std::nullopt;
}

Journal Journal::changes_in(const std::string& folder) {
  const base::MappedFile whole(newest_path(folder));
  base::Reader start(whole.bytes());
  start.text();
  Journal none;
  none.build = start.number();
  none.context =
      whole.bytes().substr(whole.bytes().size() - std::min(whole.bytes().size(), sizeof(uint64_t)));
  none.views.emplace_back();
  std::optional<std::string> bytes = base::read_file(changes_path(folder));
  if (!bytes) return none;
  Journal changes = decode(std::move(*bytes));
  return std::move(changes.context == none.context ? changes : none);
}

std::string_view Journal::add_from(const Journal& other, std::string_view invocation) {
  Invocation moved = other.invocation(invocation);
  for (std::vector<uint32_t>* file_infos : {&moved.inputs, &moved.reads}) {
    for (uint32_t& number : *file_infos) number = add(other.file_info(number));
  }
  return add(moved);
}

void Journal::apply(const Journal& changes, uint64_t needed) {
  std::unordered_map<std::string_view, uint32_t> by_name;
  by_name.reserve(entries.size());
  for (Entry& entry : entries) {
    by_name.emplace(entry.name, &entry - entries.data());
    entry.before = {};
    if (!entry.links.empty()) entry.needed = needed;
  }
  for (const Entry& change : changes.entries) {
    if (change.invocation.empty()) continue;
    const auto [place, added] = by_name.try_emplace(change.name, entries.size());
    if (added)
      entries.push_back(
          {keep(std::string(change.name)), keep(std::string(change.kind)), keep(std::string(change.label))});
    Entry& entry = entries[place->second];
    if (change.changed == changes.build) {
      entry.before = change.before.empty() ? entry.invocation : add_from(changes, change.before);
      entry.failed_before = false;
    }
    entry.invocation = add_from(changes, change.invocation);
    entry.outcome = change.outcome;
    entry.changed = change.changed;
    entry.needed = std::max(entry.needed, change.needed);
    entry.key = change.key;
    entry.microseconds = change.microseconds;
    entry.peak_memory = change.peak_memory;
    // An action that a discovery added may now be another than its links say.
    if (change.links.empty() || entry.links.empty()) {
      entry.links = {};
      continue;
    }
    Links merged = links(place->second);
    Links made = changes.links(&change - changes.entries.data());
    merged.outputs = std::move(made.outputs);
    merged.said = made.said;
    entry.links = add(merged);
  }
  build = changes.build;
  time = changes.time;
  products.emplace(latest_work, 0);
  older.erase(std::string(latest_work));
}

std::optional<Journal> Journal::of_product(const std::string& folder, std::string_view product) {
  std::optional<Journal> journal = newest(folder);
  if (!journal) return std::nullopt;
  if (const auto build = journal->older.find(product); build != journal->older.end())
    journal = decoded(unpack_journal(folder, build->second));
  if (journal && !journal->products.contains(product)) return std::nullopt;
  return journal;
}

uint32_t Journal::word(std::string_view text) {
  if (numbers_.empty()) {
    numbers_.reserve(words_.size() * 2);
    for (uint32_t i = 0; i < words_.size(); ++i) numbers_.emplace(words_[i], i);
  }
  if (const auto found = numbers_.find(text); found != numbers_.end()) return found->second;
  numbers_.emplace(words_.emplace_back(keep(std::string(text))), last_file_infos_.size());
  last_file_infos_.push_back(0);
  return words_.size() - 1;
}

uint32_t Journal::add(const FileInfo& file_info) {
  const uint32_t path = word(file_info.path);
  for (uint32_t at = last_file_infos_[path]; at != 0; at = file_infos_[at - 1].previous) {
    if (file_infos_[at - 1].file_info == file_info) return at - 1;
  }
  FileInfo& added = file_infos_.emplace_back(file_info, path, last_file_infos_[path]).file_info;
  added.path = words_[path];
  if (!file_info.target.empty()) added.target = keep(std::string(file_info.target));
  last_file_infos_[path] = file_infos_.size();
  return file_infos_.size() - 1;
}

std::string_view Journal::add(const Invocation& invocation) {
  base::Writer writer;
  for (const Texts* texts :
       {&invocation.arguments, &invocation.environment, &invocation.settings, &invocation.sources}) {
    writer.number(texts->size());
    for (const std::string_view text : *texts) writer.number(word(text));
  }
  for (const std::vector<uint32_t>* file_infos : {&invocation.inputs, &invocation.reads}) {
    writer.number(file_infos->size());
    for (const uint32_t file_info : *file_infos) writer.number(file_info);
  }
  return keep(
      writer.flag(invocation.observed).flag(invocation.depends_on_location).flag(invocation.kept).bytes());
}

Journal::Invocation Journal::invocation(std::string_view encoded) const {
  base::Reader reader(encoded);
  Invocation invocation;
  for (Texts* texts :
       {&invocation.arguments, &invocation.environment, &invocation.settings, &invocation.sources}) {
    texts->resize(reader.count());
    for (std::string_view& text : *texts) text = words_[reader.index(words_.size())];
  }
  for (std::vector<uint32_t>* file_infos : {&invocation.inputs, &invocation.reads}) {
    file_infos->resize(reader.count());
    for (uint32_t& file_info : *file_infos) file_info = reader.index(file_infos_.size());
  }
  invocation.observed = reader.flag();
  invocation.depends_on_location = reader.flag();
  invocation.kept = reader.flag();
  return invocation;
}

std::string_view Journal::add(const Links& links) {
  base::Writer writer;
  writer.number(links.inputs.size());
  for (const Source& input : links.inputs) write(writer, input);
  writer.number(links.outputs.size());
  for (const Made& made : links.outputs)
    writer.text(made.name).text(made.published).flag(made.is_folder).digest(made.digest).number(made.size);
  if (links.outputs.empty()) writer.digest(links.said);
  return keep(writer.number(links.view).bytes());
}

Journal::Links Journal::links(uint32_t entry) const {
  base::Reader reader(entries.at(entry).links);
  Links links;
  links.inputs.resize(reader.count());
  for (Source& input : links.inputs) input = read_source(reader, entry);
  links.outputs.resize(reader.count());
  for (Made& made : links.outputs)
    made = {reader.text(), reader.text(), reader.flag(), reader.digest(), reader.number()};
  if (links.outputs.empty()) links.said = reader.digest();
  links.view = reader.index(views.size());
  return links;
}

void Journal::compact() {
  constexpr size_t slack = 4096;
  if (compact_size_ == 0) compact_size_ = words_.size() + file_infos_.size();
  if (words_.size() + file_infos_.size() <= 2 * compact_size_ + slack) return;
  Journal fresh;
  for (Entry& entry : entries) {
    for (std::string_view* encoded : {&entry.invocation, &entry.before}) {
      if (encoded->empty()) continue;
      *encoded = keep(std::string(fresh.add_from(*this, *encoded)));
    }
  }
  words_.clear();
  for (const std::string_view text : fresh.words_) words_.push_back(keep(std::string(text)));
  file_infos_ = std::move(fresh.file_infos_);
  for (KnownFileInfo& known : file_infos_) {
    known.file_info.path = words_[known.word];
    if (!known.file_info.target.empty()) known.file_info.target = keep(std::string(known.file_info.target));
  }
  last_file_infos_ = std::move(fresh.last_file_infos_);
  numbers_.clear();
  compact_size_ = words_.size() + file_infos_.size();
}

std::string Journal::encode() const {
  base::Writer writer;
  writer.text(format).number(build).number(time).text(context).number(compact_size_).number(words_.size());
  for (const std::string_view text : words_) writer.text(text);
  writer.number(file_infos_.size());
  for (const auto& [file_info, word, previous] : file_infos_) {
    writer.number(word)
        .choice(file_info.type)
        .flag(file_info.executable)
        .flag(file_info.listed)
        .flag(file_info.sealed);
    if (has_digest(file_info)) writer.digest(file_info.digest);
    if (file_info.type == base::FileType::Link) writer.text(file_info.target);
  }
  writer.number(entries.size());
  for (const Entry& entry : entries) {
    writer.text(entry.name).text(entry.kind).text(entry.label).choice(entry.outcome);
    // Zero stands for this build, so that an entry has the same bytes in the next, and a pack holds it once.
    writer.number(entry.changed)
        .number(entry.needed == build ? 0 : entry.needed)
        .number(entry.microseconds)
        .digest(entry.key);
    writer.text(entry.invocation).text(entry.before).flag(entry.failed_before).text(entry.links);
    writer.number(entry.peak_memory);
  }
  writer.number(views.size());
  for (const std::vector<Place>& view : views) {
    writer.number(view.size());
    for (const Place& place : view) write(writer.text(place.path).text(place.identity), place.source);
  }
  writer.number(products.size());
  for (const auto& [path, entry] : products) writer.text(path).number(entry);
  writer.number(older.size());
  for (const auto& [path, number] : older) writer.text(path).number(number);
  return base::seal(writer.take());
}

Journal Journal::decode(std::string bytes) {
  Journal journal;
  base::Reader reader(base::unseal(journal.keep(std::move(bytes))).value_or(""));
  const std::string_view written_as = reader.text();
  if (written_as != format && written_as != format_without_memory) throw base::Malformed();
  journal.build = reader.number();
  journal.time = static_cast<int64_t>(reader.number());
  journal.context = reader.text();
  if (written_as != format) journal.context = {};  // its writer laid that out otherwise
  journal.compact_size_ = reader.number();
  journal.words_.resize(reader.count());
  for (std::string_view& text : journal.words_) text = reader.text();
  journal.last_file_infos_.resize(journal.words_.size());
  journal.file_infos_.resize(reader.count());
  uint32_t count = 0;
  for (auto& [file_info, word, previous] : journal.file_infos_) {
    word = reader.index(journal.words_.size());
    file_info = {journal.words_[word], reader.choice(base::FileType::Other), reader.flag(), reader.flag(),
                 reader.flag()};
    if (has_digest(file_info)) file_info.digest = reader.digest();
    if (file_info.type == base::FileType::Link) file_info.target = reader.text();
    previous = std::exchange(journal.last_file_infos_[word], ++count);
  }
  journal.entries.resize(reader.count());
  for (Entry& entry : journal.entries) {
    entry = {reader.text(),   reader.text(),   reader.text(),   reader.choice(Event::Kind::Failed),
             reader.number(), reader.number(), reader.number(), reader.digest(),
             reader.text(),   reader.text(),   reader.flag(),   reader.text()};
    if (written_as == format) entry.peak_memory = reader.number();
    if (entry.needed == 0 && !entry.invocation.empty()) entry.needed = journal.build;
  }
  journal.views.resize(reader.count());
  for (std::vector<Place>& view : journal.views) {
    view.resize(reader.count());
    for (Place& place : view) {
      place.path = reader.text();
      place.identity = reader.text();
      place.source = read_source(reader, journal.entries.size());
    }
  }
  for (size_t left = reader.count(); left > 0; --left) {
    const std::string path(reader.text());
    journal.products[path] = reader.index(journal.entries.size());
  }
  for (size_t left = reader.count(); left > 0; --left) {
    const std::string path(reader.text());
    journal.older[path] = reader.number();
  }
  return journal;
}

}  // namespace engine
