#include "engine/journal.h"

#include "base/bytes.h"
#include "base/file.h"
#include "engine/journal_pack.h"

namespace engine {
namespace {

constexpr std::string_view format = "tenon journal 1";

void write(base::Writer& writer, const Journal::Source& source) {
  writer.number(source.maker ? *source.maker + 1 : 0).number(source.output).text(source.path);
}

// A maker comes before whatever takes from it, so no walk over a journal can loop.
Journal::Source read_source(base::Reader& reader, size_t before) {
  const auto maker = static_cast<uint32_t>(reader.index(before + 1));
  return {maker == 0 ? std::nullopt : std::optional(maker - 1), static_cast<uint32_t>(reader.number()),
          reader.text()};
}

bool has_digest(const Fact& fact) {
  return !fact.sealed && (fact.type == base::FileType::File || fact.listed);
}

std::optional<Journal> decoded(std::string bytes) {
  try {
    return Journal::decode(std::move(bytes));
  } catch (const base::Malformed&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<Journal> Journal::newest(const std::string& folder) {
  return decoded(base::read_file(newest_path(folder)).value_or(""));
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
  numbers_.emplace(words_.emplace_back(keep(std::string(text))), last_facts_.size());
  last_facts_.push_back(0);
  return words_.size() - 1;
}

uint32_t Journal::add(const Fact& fact) {
  const uint32_t path = word(fact.path);
  for (uint32_t at = last_facts_[path]; at != 0; at = facts_[at - 1].previous) {
    if (facts_[at - 1].fact == fact) return at - 1;
  }
  Fact& added = facts_.emplace_back(fact, path, last_facts_[path]).fact;
  added.path = words_[path];
  if (!fact.target.empty()) added.target = keep(std::string(fact.target));
  last_facts_[path] = facts_.size();
  return facts_.size() - 1;
}

std::string_view Journal::add(const Account& account) {
  base::Writer writer;
  for (const Texts* texts : {&account.arguments, &account.environment, &account.settings, &account.sources}) {
    writer.number(texts->size());
    for (const std::string_view text : *texts) writer.number(word(text));
  }
  for (const std::vector<uint32_t>* facts : {&account.inputs, &account.reads}) {
    writer.number(facts->size());
    for (const uint32_t fact : *facts) writer.number(fact);
  }
  return keep(writer.flag(account.observed).flag(account.located).flag(account.kept).bytes());
}

Journal::Account Journal::account(std::string_view encoded) const {
  base::Reader reader(encoded);
  Account account;
  for (Texts* texts : {&account.arguments, &account.environment, &account.settings, &account.sources}) {
    texts->resize(reader.count());
    for (std::string_view& text : *texts) text = words_[reader.index(words_.size())];
  }
  for (std::vector<uint32_t>* facts : {&account.inputs, &account.reads}) {
    facts->resize(reader.count());
    for (uint32_t& fact : *facts) fact = reader.index(facts_.size());
  }
  account.observed = reader.flag();
  account.located = reader.flag();
  account.kept = reader.flag();
  return account;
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
  if (compact_size_ == 0) compact_size_ = words_.size() + facts_.size();
  if (words_.size() + facts_.size() <= 2 * compact_size_ + slack) return;
  Journal fresh;
  for (Entry& entry : entries) {
    for (std::string_view* encoded : {&entry.account, &entry.before}) {
      if (encoded->empty()) continue;
      Account moved = account(*encoded);
      for (std::vector<uint32_t>* facts : {&moved.inputs, &moved.reads}) {
        for (uint32_t& number : *facts) number = fresh.add(fact(number));
      }
      *encoded = keep(std::string(fresh.add(moved)));
    }
  }
  words_.clear();
  for (const std::string_view text : fresh.words_) words_.push_back(keep(std::string(text)));
  facts_ = std::move(fresh.facts_);
  for (KnownFact& known : facts_) {
    known.fact.path = words_[known.word];
    if (!known.fact.target.empty()) known.fact.target = keep(std::string(known.fact.target));
  }
  last_facts_ = std::move(fresh.last_facts_);
  numbers_.clear();
  compact_size_ = words_.size() + facts_.size();
}

std::string Journal::encode() const {
  base::Writer writer;
  writer.text(format).number(build).number(time).text(context).number(compact_size_).number(words_.size());
  for (const std::string_view text : words_) writer.text(text);
  writer.number(facts_.size());
  for (const auto& [fact, word, previous] : facts_) {
    writer.number(word).choice(fact.type).flag(fact.executable).flag(fact.listed).flag(fact.sealed);
    if (has_digest(fact)) writer.digest(fact.digest);
    if (fact.type == base::FileType::Link) writer.text(fact.target);
  }
  writer.number(entries.size());
  for (const Entry& entry : entries) {
    writer.text(entry.name).text(entry.kind).text(entry.label).choice(entry.outcome);
    // Zero stands for this build, so that an entry has the same bytes in the next, and a pack holds it once.
    writer.number(entry.changed)
        .number(entry.needed == build ? 0 : entry.needed)
        .number(entry.microseconds)
        .digest(entry.key);
    writer.text(entry.account).text(entry.before).flag(entry.failed_before).text(entry.links);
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
  return base::seal(writer.bytes());
}

Journal Journal::decode(std::string bytes) {
  Journal journal;
  base::Reader reader(base::unseal(journal.keep(std::move(bytes))).value_or(""));
  if (reader.text() != format) throw base::Malformed();
  journal.build = reader.number();
  journal.time = static_cast<int64_t>(reader.number());
  journal.context = reader.text();
  journal.compact_size_ = reader.number();
  journal.words_.resize(reader.count());
  for (std::string_view& text : journal.words_) text = reader.text();
  journal.last_facts_.resize(journal.words_.size());
  journal.facts_.resize(reader.count());
  uint32_t count = 0;
  for (auto& [fact, word, previous] : journal.facts_) {
    word = reader.index(journal.words_.size());
    fact = {journal.words_[word], reader.choice(base::FileType::Other), reader.flag(), reader.flag(),
            reader.flag()};
    if (has_digest(fact)) fact.digest = reader.digest();
    if (fact.type == base::FileType::Link) fact.target = reader.text();
    previous = std::exchange(journal.last_facts_[word], ++count);
  }
  journal.entries.resize(reader.count());
  for (Entry& entry : journal.entries) {
    entry = {reader.text(),   reader.text(),   reader.text(),   reader.choice(Event::Kind::Failed),
             reader.number(), reader.number(), reader.number(), reader.digest(),
             reader.text(),   reader.text(),   reader.flag(),   reader.text()};
    if (entry.needed == 0 && !entry.account.empty()) entry.needed = journal.build;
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
