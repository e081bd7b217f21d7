// Writes the state file. What this build did not touch is carried over as bytes.
#include <algorithm>

#include "engine/state_format.h"

namespace engine {

// Gives each path, and each distinct list of them, a number.
class State::Tables {
 public:
  explicit Tables(const State& last)
      : last_(last), last_entries_(last.entries_.size()), last_lists_(last.lists_.size()) {
    entries_.reserve(last.head_.size());
  }

  bool has(const base::FileState* file_state) const { return numbers_.contains(file_state); }

  size_t number(const base::FileState* file_state) {
    const auto [place, added] = numbers_.try_emplace(file_state, entry_count_);
    if (!added) return place->second;
    const std::optional<base::Digest> digest = file_state->known_digest();
    // With its terminator, the path can go to the kernel from where it was read.
    entries_.text({file_state->path.c_str(), file_state->path.size() + 1}).flag(file_state->trusted());
    write_stamp(entries_, file_state->stamp);
    entries_.text(
        digest ? std::string_view(reinterpret_cast<const char*>(digest->bytes.data()), digest->bytes.size())
               : "");
    return entry_count_++;
  }

  size_t number(const base::FileStates& list) {
    const std::string_view identity(reinterpret_cast<const char*>(list.data()), list.size() * sizeof(void*));
    if (const auto known = list_numbers_.find(identity); known != list_numbers_.end()) return known->second;
    base::Writer numbers;
    for (const base::FileState* file_state : list) numbers.number(number(file_state));
    return list_numbers_[identity] = add_list(numbers.bytes());
  }

  size_t number_of_last_list(size_t list) {
    std::optional<size_t>& known = last_lists_[list];
    if (known) return *known;
    base::Writer numbers;
    for (base::Reader last(last_.lists_[list].numbers); !last.at_end();)
      numbers.number(number_of_last_entry(last.number()));
    return *(known = add_list(numbers.bytes()));
  }

  void write_entries(base::Writer& writer) const { writer.number(entry_count_).raw(entries_.bytes()); }
  void write_lists(base::Writer& writer) const { writer.number(list_count_).raw(lists_.bytes()); }
  size_t size() const { return entries_.bytes().size() + lists_.bytes().size(); }

 private:
  size_t add_list(std::string_view numbers) {
    lists_.text(numbers);
    return list_count_++;
  }

  size_t number_of_last_entry(size_t entry) {
    std::optional<size_t>& known = last_entries_[entry];
    if (known) return *known;
    if (const base::FileState* made = last_.made_[entry]) return *(known = number(made));
    entries_.raw(last_.entries_[entry].encoded);
    return *(known = entry_count_++);
  }

  const State& last_;
  std::vector<std::optional<size_t>> last_entries_;
  std::vector<std::optional<size_t>> last_lists_;
  std::unordered_map<const base::FileState*, size_t> numbers_;
  std::unordered_map<std::string_view, size_t> list_numbers_;
  base::Writer entries_;
  base::Writer lists_;
  size_t entry_count_ = 0;
  size_t list_count_ = 0;
};

std::string State::encode_records(const Records& records, Tables& tables) const {
  const auto is_kept = [&](const SavedRecord& record) {
    return holds(record) && !records.contains(record.name);
  };
  base::Writer writer;
  writer.reserve(tail_ ? tail_->bytes().size() - head_.size() : 0);
  writer.number(records.size() + std::ranges::count_if(records_, is_kept));
  for (const auto& [name, record] : records) {
    base::Writer rest;
    encode(*record.result, rest.digest(record.first_key).digest(record.origin));
    writer.text(name)
        .text(rest.bytes())
        .number(tables.number(record.project))
        .number(tables.number(record.machine));
  }
  for (const SavedRecord& record : records_) {
    if (!is_kept(record)) continue;
    writer.text(record.name).text(record.rest);
    for (const size_t list : record.lists) writer.number(tables.number_of_last_list(list));
  }
  return writer.take();
}

void State::save(const std::optional<std::string>& answer, bool has_graph, const Variables& variables,
                 const PlanReads& read, const Records& records, const std::string& staging) const {
  Tables tables(*this);
  base::Writer plan;
  const auto add_to_plan = [&](base::FileStates file_states) {
    std::ranges::sort(file_states);
    file_states.erase(std::ranges::unique(file_states).begin(), file_states.end());
    plan.number(file_states.size());
    for (const base::FileState* file_state : file_states) plan.number(tables.number(file_state));
  };
  add_to_plan(read.whole);
  const std::string encoded_records = encode_records(records, tables);
  auto only_commented = read.commented;
  std::erase_if(only_commented, [&](const auto& file) { return tables.has(file.first); });
  add_to_plan(read.shapes);
  const auto commented = [&](const auto& files) {
    base::Writer writer;
    writer.number(files.size());
    for (const auto& [file_state, digest] : files) writer.number(tables.number(file_state)).digest(digest);
    return writer.take();
  };
  plan.raw(commented(read.commented)).number(read.sources.size());
  for (const auto& [file_state, lines] : read.sources) plan.number(tables.number(file_state)).choice(lines);

  base::PendingFile file(staging, 0666);
  constexpr size_t slack = 4096;
  base::Writer writer;
  writer.reserve(tables.size() + plan.bytes().size() + answer.value_or("").size() + slack);
  writer.text(author())
      .text(request_)
      .flag(answer.has_value())
      .text(answer.value_or(""))
      .number(variables.size());
  for (const auto& [name, value] : variables) writer.text(name).text(digest_of_value(value));
  tables.write_entries(writer);
  std::string part = base::seal(writer.raw(commented(only_commented)).take());
  const uint64_t size = part.size();
  base::write_all(file.fd(), {reinterpret_cast<const char*>(&size), sizeof size}, path_);
  base::write_all(file.fd(), part, path_);

  base::Writer tail;
  tail.text(std::string_view(part).substr(size - sizeof(uint64_t))).text(has_graph ? plan.bytes() : "");
  part = std::string();
  tables.write_lists(tail);
  tail.reserve(tail.bytes().size() + encoded_records.size() + slack);
  base::write_all(file.fd(), base::seal(tail.raw(encoded_records).take()), path_);
  file.commit(path_);
}

}  // namespace engine
