#include "engine/state.h"

#include <fcntl.h>
#include <gnu/libc-version.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <thread>

#include "base/installation.h"
#include "base/path.h"
#include "base/process.h"
#include "engine/comments.h"
#include "engine/reads.h"
#include "engine/state_format.h"

namespace engine {
namespace {

base::Stamp read_stamp(base::Reader& reader) {
  return {reader.choice(base::FileType::Other),
          reader.flag(),
          reader.number(),
          reader.number(),
          reader.number(),
          static_cast<int64_t>(reader.number()),
          static_cast<int64_t>(reader.number())};
}

// The lines about the first processor that say what it is and what it can do.
std::string processor() {
  const std::string text = base::read_file("/proc/cpuinfo").value_or("");
  std::string_view rest = text;
  std::string description;
  for (std::string_view line = base::pop_line(rest); !line.empty(); line = base::pop_line(rest)) {
    for (const std::string_view name :
         {"vendor_id", "cpu family", "model", "stepping", "cache size", "flags"}) {
      if (line.starts_with(name)) description.append(line).append("\n");
    }
  }
  return description;
}

bool differs_in_comments(const std::string& path, const base::Stamp& then, const base::Digest& rest) {
  constexpr uint64_t most_growth = uint64_t{1} << 16;
  const base::Stamp now = base::stamp_of(path.c_str());
  return now.type == base::FileType::File && now.executable == then.executable &&
         now.size <= then.size + most_growth &&
         base::Digest::of(without_comments(base::read_file(path).value_or(""))) == rest;
}

std::string first_part_of(const base::Fd& file) {
  uint64_t size = 0;
  if (read(file.get(), &size, sizeof size) != sizeof size || size > base::stamp_of_fd(file.get()).size)
    throw base::Malformed();
  std::string part(size, '\0');
  if (read(file.get(), part.data(), size) != static_cast<ssize_t>(size)) throw base::Malformed();
  return part;
}

std::string status_and_output(std::string_view line) {
  const base::MemoryFile output;
  const base::MemoryFile errors;
  const int status = base::Process({base::shell_words(line),
                                    base::environment_variables(),
                                    {{STDOUT_FILENO, output.fd()}, {STDERR_FILENO, errors.fd()}}})
                         .wait();
  return std::to_string(status) + "\n" + (status == 0 ? output : errors).text();
}

}  // namespace

std::optional<std::string> current_value(const std::string& variable) {
  if (variable.starts_with(command_variable))
    return status_and_output(std::string_view(variable).substr(command_variable.size()));
  if (variable == cpu_variable) return processor();
  if (variable == folder_variable) return base::real_path(".");
  if (variable == glibc_variable) return gnu_get_libc_version();
  return base::environment_variable(variable);
}

void write_stamp(base::Writer& writer, const base::Stamp& stamp) {
  writer.choice(stamp.type)
      .flag(stamp.executable)
      .number(stamp.device)
      .number(stamp.inode)
      .number(stamp.size);
  writer.number(stamp.modified_ns).number(stamp.changed_ns);
}

std::string digest_of_value(const std::optional<std::string>& value) {
  return value ? base::Writer().digest(base::Digest::of(*value)).bytes() : "";
}

std::optional<base::Digest> State::Entry::known_digest() const {
  std::optional<base::Digest> known;
  if (digest != nullptr) std::memcpy(known.emplace().bytes.data(), digest, sizeof(base::Digest));
  return known;
}

// Its texts lie in the bytes that it was decoded from.
struct State::Head {
  std::string_view author;
  std::string_view request;
  bool has_answer = false;
  std::string_view answer;
  std::vector<std::pair<std::string_view, std::string_view>> variables;
  std::vector<Entry> entries;
  std::map<size_t, base::Digest> commented;
};

State::~State() = default;

State::State(std::string root, std::string path, std::string request)
    : root_(std::move(root)),
      path_(std::move(path)),
      request_(std::move(request)),
      file_(base::try_open(path_, O_RDONLY)) {
  try {
    if (file_) read_head();
  } catch (const base::Malformed&) {
    entries_.clear();
    commented_.clear();
    file_ = base::Fd();
  }
}

std::string State::author() const {
  base::Writer writer;
  write_stamp(writer.text(root_).text(base::executable_path()),
              base::stamp_of(base::executable_path().c_str()));
  return writer.bytes();
}

State::Head State::decode_head(std::string_view bytes) {
  base::Reader reader(base::unseal(bytes).value_or(""));
  Head head{reader.text(), reader.text(), reader.flag(), reader.text()};
  head.variables.resize(reader.count());
  for (auto& variable : head.variables) variable = {reader.text(), reader.text()};
  head.entries.resize(reader.count());
  for (Entry& entry : head.entries) {
    const std::string_view start = reader.rest();
    const std::string_view path = reader.text();
    entry.holds = reader.flag();
    entry.stamp = read_stamp(reader);
    const std::string_view digest = reader.text();
    if (digest.size() == sizeof(base::Digest)) entry.digest = &digest.front();
    if (path.size() < 2 || !path.ends_with('\0')) throw base::Malformed();
    entry.path = path.substr(0, path.size() - 1);
    entry.encoded = start.substr(0, start.size() - reader.rest().size());
  }
  for (size_t left = reader.count(); left > 0; --left) {
    const size_t number = reader.index(head.entries.size());
    head.commented[number] = reader.digest();
  }
  return head;
}

void State::read_head() {
  head_ = first_part_of(file_);
  Head head = decode_head(head_);
  if (head.author != author()) throw base::Malformed();
  entries_ = std::move(head.entries);
  variables_ = std::move(head.variables);
  commented_ = std::move(head.commented);
  if (head.has_answer && head.request == request_) last_answer_ = head.answer;
  if (look_at_entries() && last_answer_ && variables_hold()) answer_ = last_answer_;
}

bool State::variables_hold() const {
  return std::ranges::all_of(variables_, [](const auto& variable) {
    return variable.second == digest_of_value(current_value(std::string(variable.first)));
  });
}

std::optional<std::string_view> State::answer_despite_comments() const {
  size_t changed = 0;
  for (size_t number = 0; number < entries_.size() && last_answer_; ++number) {
    const Entry& then = entries_[number];
    if (then.holds) continue;
    const auto rest = commented_.find(number);
    if (rest == commented_.end() || !differs_in_comments(std::string(then.path), then.stamp, rest->second))
      return std::nullopt;
    ++changed;
  }
  return changed > 0 && variables_hold() ? last_answer_ : std::nullopt;
}

std::vector<std::pair<std::string, base::Stamp>> State::paths_in(const std::string& file) {
  try {
    const std::string head = first_part_of(base::try_open(file, O_RDONLY));
    std::vector<std::pair<std::string, base::Stamp>> paths;
    for (const Entry& entry : decode_head(head).entries) paths.emplace_back(entry.path, entry.stamp);
    return paths;
  } catch (const base::Malformed&) {
    return {};
  }
}

bool State::look_at_entries() {
  constexpr size_t batch = 128;
  constexpr size_t worth_a_thread = 1000;
  std::atomic<size_t> next = 0;
  const std::string prefix = root_ + "/";
  const auto work = [&] {
    // From the root, the kernel walks fewer names. Threads that shared the descriptor would fight over it.
    const base::Fd root = base::try_open(root_, O_PATH | O_DIRECTORY);
    for (size_t start = 0; (start = next.fetch_add(batch)) < entries_.size();) {
      for (size_t i = start; i < std::min(start + batch, entries_.size()); ++i) {
        Entry& entry = entries_[i];
        const bool inside = entry.path.starts_with(prefix) && entry.path.size() > prefix.size();
        const char* path = &entry.path[inside ? prefix.size() : 0];
        entry.holds = entry.holds && base::stamp_at(root.get(), path, false) == entry.stamp;
      }
    }
  };
  {
    std::vector<std::jthread> threads;
    const size_t wanted = std::min<size_t>(entries_.size() / worth_a_thread, 7);
    const size_t others =
        wanted == 0 ? 0 : std::min<size_t>(wanted, std::max(std::thread::hardware_concurrency(), 1U) - 1);
    threads.reserve(others);
    for (size_t i = 0; i < others; ++i) threads.emplace_back(work);
    work();
  }
  return std::ranges::all_of(entries_, &Entry::holds);
}

void State::read_tail() {
  tail_.emplace(path_);
  const std::string_view whole = tail_->bytes();
  base::Reader reader(
      base::unseal(whole.substr(std::min(whole.size(), sizeof(uint64_t) + head_.size()))).value_or(""));
  // The tail's numbers mean nothing beside another head.
  if (reader.text() != std::string_view(head_).substr(head_.size() - sizeof(uint64_t)))
    throw base::Malformed();
  plan_ = reader.text();
  lists_.resize(reader.count());
  for (List& list : lists_) {
    list.numbers = reader.text();
    for (base::Reader numbers(list.numbers); !numbers.at_end();)
      list.holds &= entries_[numbers.index(entries_.size())].holds;
  }
  records_.resize(reader.count());
  by_name_.reserve(records_.size());
  for (SavedRecord& record : records_) {
    record = {reader.text(), reader.text(), {reader.index(lists_.size()), reader.index(lists_.size())}};
    by_name_.emplace(record.name, &record);
  }
}

void State::open(base::Snapshot& snapshot) {
  if (!file_) return;
  made_ = std::vector<std::atomic<const base::FileState*>>(entries_.size());
  by_path_.reserve(entries_.size());
  // Of a path that is listed twice, the later entry counts.
  for (size_t number = entries_.size(); number-- > 0;) {
    Entry& entry = entries_[number];
    entry.holds = entry.holds && by_path_.emplace(entry.path, number).second;
  }
  snapshot.take_from([this](std::string_view path) -> std::optional<base::Unchanged> {
    const auto found = by_path_.find(path);
    if (found == by_path_.end()) return std::nullopt;
    const Entry& entry = entries_[found->second];
    return base::Unchanged{entry.stamp, entry.known_digest(), made_[found->second]};
  });
  try {
    read_tail();
  } catch (const base::Malformed&) {
    plan_ = {};
    records_.clear();
    by_name_.clear();
  }
}

bool State::holds(const SavedRecord& record) const {
  return lists_[record.lists[0]].holds && lists_[record.lists[1]].holds;
}

std::optional<bool> State::record_holds(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional(holds(*found->second));
}

bool State::has_outdated_record() const {
  return std::ranges::any_of(records_, [this](const SavedRecord& record) { return !holds(record); });
}

std::optional<LastRecord> State::record(std::string_view name) const try {
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) return std::nullopt;
  base::Reader reader(found->second->rest);
  return LastRecord{reader.digest(), reader.digest(), std::make_shared<const Result>(decode_result(reader)),
                    holds(*found->second)};
} catch (const base::Malformed&) {
  return std::nullopt;
}

bool State::is_current(std::string_view name) const {
  const auto found = by_name_.find(name);
  if (found == by_name_.end() || !holds(*found->second)) return false;
  for (const size_t list : found->second->lists) {
    for (base::Reader numbers(lists_[list].numbers); !numbers.at_end();) {
      const base::FileState* made = made_[numbers.number()];
      if (made != nullptr && made->outdated()) return false;
    }
  }
  return true;
}

bool State::plan_holds(Reads& reads, bool ignores_comments) const try {
  if (plan_.empty() || !last_answer_) return false;
  base::Snapshot& snapshot = reads.snapshot();
  base::Reader reader(plan_);
  const auto next_entry = [&]() -> const Entry& { return entries_[reader.index(entries_.size())]; };
  PlanReads read;
  for (size_t left = reader.count(); left > 0; --left) {
    const Entry& then = next_entry();
    if (!then.holds) return false;
    read.whole.push_back(&snapshot.look(then.path));
  }
  for (size_t left = reader.count(); left > 0; --left) {
    const Entry& then = next_entry();
    const base::FileState& now = *read.shapes.emplace_back(&snapshot.look(then.path));
    if (then.holds) continue;
    if (now.stamp.type != then.stamp.type || now.stamp.executable != then.stamp.executable) return false;
    if (now.stamp.type == base::FileType::File) continue;
    if (!now.path.ends_with('/') || base::digest_of(snapshot.entries(now)) != then.known_digest())
      return false;
  }
  for (size_t left = reader.count(); left > 0; --left) {
    const Entry& then = next_entry();
    const base::FileState* now = &snapshot.look(then.path);
    const base::Digest digest = read.commented[now] = reader.digest();
    if (!then.holds && !(ignores_comments && differs_in_comments(now->path, then.stamp, digest)))
      return false;
  }
  for (size_t left = reader.count(); left > 0; --left) {
    const Entry& then = next_entry();
    const auto [now, lines] =
        read.sources.emplace_back(&snapshot.look(then.path), reader.choice(ModuleLines::Declaration));
    if (!then.holds && (now->stamp.type != base::FileType::File ||
                        module_lines_in(base::read_file(now->path).value_or("")) != lines))
      return false;
  }
  const auto is_unchanged = [&](const auto& variable) {
    return variable.second == digest_of_value(reads.variable(variable.first));
  };
  if (!std::ranges::all_of(variables_, is_unchanged)) return false;
  reads.all() = std::move(read);
  return true;
} catch (const base::Malformed&) {
  return false;
}

}  // namespace engine
