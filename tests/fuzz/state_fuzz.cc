// The state file. An input is its two parts without what ties them to this program and to each other, since
// no change would get past that.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "base/path.h"
#include "base/text.h"
#include "engine/reads.h"
#include "fuzz/target.h"

namespace tenon::fuzz {
namespace {

constexpr const char* root = "/";
constexpr const char* request = "build";

struct Sample {
  std::string author;
  std::string input;
};

Sample make_sample() {
  const std::string folder = std::filesystem::temp_directory_path();
  const std::string path = base::join(folder, base::unique_name());
  base::Snapshot snapshot;
  // A path that is absent holds on every machine.
  const base::FileState* header = &snapshot.adopt("/nonexistent/a.h", {}, base::Digest::of("a"));
  const base::FileState* other = &snapshot.adopt("/nonexistent/b.h", {}, std::nullopt);
  const base::FileState* third = &snapshot.adopt("/nonexistent/c.h", {}, base::Digest::of("c"));
  const engine::Record record{
      .result = std::make_shared<const engine::Result>(engine::Result{.outputs = {{}}, .log = "said"}),
      .project = {header, other},
      .machine = {other, third}};
  engine::State(root, path, request)
      .save("answer", true, {{"NO_SUCH_VARIABLE", std::nullopt}}, {{header}, {other}},
            {{"a", record}, {"b", record}}, folder);
  const std::string file = base::read_file(path).value();
  base::remove_tree(path);

  uint64_t size = 0;
  std::memcpy(&size, file.data(), sizeof size);
  const std::string_view parts = std::string_view(file).substr(sizeof size);
  const std::string_view head = base::unseal(parts.substr(0, size)).value();
  const std::string_view tail = base::unseal(parts.substr(size)).value();
  const auto first_text = [](std::string_view part) {
    return base::Writer().text(base::Reader(part).text()).bytes();
  };
  return {first_text(head), std::string(head.substr(first_text(head).size())) + "||" +
                                std::string(tail.substr(first_text(tail).size()))};
}

const Sample& sample() {
  static const Sample made = make_sample();
  return made;
}

bool read(std::string_view bytes) {
  const size_t middle = std::min(bytes.find("||"), bytes.size());
  const std::string head = base::seal(sample().author + std::string(bytes.substr(0, middle)));
  const uint64_t size = head.size();
  const std::string tail = base::seal(base::Writer().text(head.substr(size - sizeof(uint64_t))).bytes() +
                                      std::string(bytes.substr(std::min(middle + 2, bytes.size()))));
  const base::Fd file(memfd_create("state", MFD_CLOEXEC));
  base::write_all(file.get(), std::string(reinterpret_cast<const char*>(&size), sizeof size) + head + tail,
                  "state");

  engine::State state(root, "/proc/self/fd/" + std::to_string(file.get()), request);
  base::Snapshot snapshot;
  state.open(snapshot);
  engine::Reads reads(snapshot);
  state.plan_holds(reads, true);
  for (const base::FileState* file_state : reads.all().whole)
    require(snapshot.holds(*file_state), "a plan holds only if its paths do");
  const std::optional<engine::LastRecord> record = state.record("a");
  require(!record || record->result != nullptr, "a record has a result");
  require(!state.is_current("a") || state.record_holds("a") == true, "a record is current only if it holds");
  return state.answer() && record;
}

// The second lists a path twice.
Samples samples() { return {sample().input, base::replace_all(sample().input, "/c.h", "/a.h")}; }

const bool added = add_target("state", {samples, read});

}  // namespace
}  // namespace tenon::fuzz
