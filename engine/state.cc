#include "engine/state.h"

#include <fcntl.h>
#include <gnu/libc-version.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <thread>
#include <unordered_map>

#include "base/installation.h"
#include "base/path.h"
#include "base/process.h"

namespace engine {
namespace {

void write_stamp(base::Writer& writer, const base::Stamp& stamp) {
  writer.choice(stamp.type)
      .flag(stamp.executable)
      .number(stamp.device)
      .number(stamp.inode)
      .number(stamp.size);
  writer.number(stamp.modified_ns).number(stamp.changed_ns);
}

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

// A value may be a secret, and all that a later build must know is whether it is the same.
std::string digest_of_value(const std::optional<std::string>& value) {
  return value ? base::Writer().digest(base::Digest::of(*value)).bytes() : "";
}

// Gives each file state, and each distinct list of them, a number.
class Tables {
 public:
  size_t number(const base::FileState* file_state) {
    const auto [place, added] = numbers_.try_emplace(file_state, numbers_.size());
    if (!added) return place->second;
    const std::optional<base::Digest> digest = file_state->known_digest();
    // With its terminator, the path can go to the kernel from where it was read.
    entries_.text({file_state->path.c_str(), file_state->path.size() + 1}).flag(file_state->trusted());
    write_stamp(entries_, file_state->stamp);
    entries_.text(
        digest ? std::string_view(reinterpret_cast<const char*>(digest->bytes.data()), digest->bytes.size())
               : "");
    return place->second;
  }

  size_t number(const base::FileStates& list) {
    const std::string_view identity(reinterpret_cast<const char*>(list.data()), list.size() * sizeof(void*));
    const auto [place, added] = list_numbers_.try_emplace(identity, list_numbers_.size());
    if (!added) return place->second;
    lists_.number(list.size());
    for (const base::FileState* file_state : list) lists_.number(number(file_state));
    return place->second;
  }

  std::string entries() const { return base::Writer().number(numbers_.size()).bytes() + entries_.bytes(); }
  std::string lists() const { return base::Writer().number(list_numbers_.size()).bytes() + lists_.bytes(); }

 private:
  std::unordered_map<const base::FileState*, size_t> numbers_;
  std::unordered_map<std::string_view, size_t> list_numbers_;
  base::Writer entries_;
  base::Writer lists_;
};

Records read_records(base::Reader reader, const base::FileStates& file_states) {
  std::vector<std::shared_ptr<const base::FileStates>> lists(reader.count());
  for (auto& shared : lists) {
    base::FileStates list(reader.count());
    for (const base::FileState*& file_state : list)
      file_state = file_states[reader.index(file_states.size())];
    if (std::ranges::find(list, nullptr) == list.end())
      shared = std::make_shared<const base::FileStates>(std::move(list));
  }
  Records records;
  for (bool more = reader.flag(); more; more = reader.flag()) {
    Record& record = records[std::string(reader.text())];
    record = {reader.digest(), reader.digest(), std::make_shared<const Result>(decode_result(reader)),
              lists[reader.index(lists.size())], lists[reader.index(lists.size())]};
  }
  return records;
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

struct State::Entry {
  const char* path = nullptr;
  base::Stamp stamp;
  const char* digest = nullptr;
  bool holds = false;
};

// Its texts lie in the bytes that it was decoded from.
struct State::Head {
  std::string_view author;
  std::string_view request;
  bool has_answer = false;
  std::string_view answer;
  std::vector<std::pair<std::string_view, std::string_view>> variables;
  std::vector<Entry> entries;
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
    const std::string_view path = reader.text();
    entry.path = path.data();  // NOLINT(bugprone-suspicious-stringview-data-usage): it holds its terminator
    entry.holds = reader.flag();
    entry.stamp = read_stamp(reader);
    const std::string_view digest = reader.text();
    if (digest.size() == sizeof(base::Digest)) entry.digest = &digest.front();
    if (!path.ends_with('\0')) throw base::Malformed();
  }
  return head;
}

void State::read_head() {
  head_ = first_part_of(file_);
  Head head = decode_head(head_);
  if (head.author != author()) throw base::Malformed();
  entries_ = std::move(head.entries);
  const auto is_unchanged = [](const auto& variable) {
    return variable.second == digest_of_value(current_value(std::string(variable.first)));
  };
  if (look_at_entries() && head.has_answer && head.request == request_ &&
      std::ranges::all_of(head.variables, is_unchanged))
    answer_ = head.answer;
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
        const bool inside =
            std::strncmp(entry.path, prefix.c_str(), prefix.size()) == 0 && entry.path[prefix.size()] != '\0';
        entry.holds = entry.holds && base::stamp_at(root.get(), entry.path + (inside ? prefix.size() : 0),
                                                    false) == entry.stamp;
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

Records State::restore(base::Snapshot& snapshot) {
  if (!file_) return {};
  base::FileStates file_states;
  file_states.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    std::optional<base::Digest> digest;
    if (entry.digest != nullptr)
      std::memcpy(digest.emplace().bytes.data(), entry.digest, sizeof(base::Digest));
    file_states.push_back(entry.holds ? &snapshot.adopt(entry.path, entry.stamp, digest) : nullptr);
  }
  // Of a path that is listed twice, the later entry counts.
  std::ranges::replace_if(
      file_states, [](const base::FileState* seen) { return seen != nullptr && seen->outdated(); }, nullptr);
  std::string tail;
  base::read_chunks(file_.get(), path_, [&](std::string_view chunk) { tail += chunk; });
  try {
    // The second part's numbers mean nothing beside another first part.
    base::Reader reader(base::unseal(tail).value_or(""));
    if (!head_.ends_with(reader.text())) return {};
    return read_records(reader, file_states);
  } catch (const base::Malformed&) {
    return {};
  }
}

void State::save(const std::optional<std::string>& answer, const Variables& variables,
                 const base::FileStates& read, const Records& records, const std::string& staging) const {
  Tables tables;
  for (const base::FileState* file_state : read) tables.number(file_state);
  base::Writer body;
  for (const auto& [name, record] : records) {
    if (!record.still_holds()) continue;
    encode(*record.result, body.flag(true).text(name).digest(record.first_key).digest(record.origin));
    body.number(tables.number(*record.project)).number(tables.number(*record.machine));
  }
  body.flag(false);

  base::Writer start;
  start.text(author())
      .text(request_)
      .flag(answer.has_value())
      .text(answer.value_or(""))
      .number(variables.size());
  for (const auto& [name, value] : variables) start.text(name).text(digest_of_value(value));
  const std::string head = base::seal(start.bytes() + tables.entries());
  const uint64_t size = head.size();
  const std::string checksum = base::Writer().text(head.substr(size - sizeof(uint64_t))).bytes();

  base::PendingFile file(staging, 0666);
  base::write_all(file.fd(), {reinterpret_cast<const char*>(&size), sizeof size}, path_);
  base::write_all(file.fd(), head, path_);
  base::write_all(file.fd(), base::seal(checksum + tables.lists() + body.bytes()), path_);
  file.commit(path_);
}

}  // namespace engine
