// Every trapped call of every job resolves its path in a view, so these tests use one from many threads.

#include "sandbox/view.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <latch>
#include <thread>

#include "support/files.h"

namespace tenon::test {
namespace {

using Nodes = std::vector<const sandbox::Node*>;

TEST(View, ManyThreadsThatMeetNewNamesAtOnceGetTheSameNodes) {
  constexpr size_t threads = 32;
  constexpr size_t folders = 100;
  const TempFolder source;
  for (size_t number = 0; number < folders; ++number) {
    const Path folder = source.path() / std::to_string(number);
    write_file(folder / "real/file.h", "");
    std::filesystem::create_directory_symlink("real", folder / "link");
  }
  base::Snapshot snapshot;
  sandbox::View view(snapshot, {{.path = "src", .source = source.path()}});

  std::vector<Nodes> seen(threads);
  std::latch start(threads);
  std::vector<std::jthread> walkers;
  walkers.reserve(threads);
  for (Nodes& nodes : seen) {
    walkers.emplace_back([&] {
      start.arrive_and_wait();
      for (size_t number = 0; number < folders; ++number) {
        const std::string folder = "/tenon/src/" + std::to_string(number);
        const sandbox::Walk walk = view.walk(folder + "/link/file.h", true, nodes);
        EXPECT_EQ(walk.node->type, base::FileType::File);
        EXPECT_EQ(walk.node, view.find(folder + "/real/file.h"));
        EXPECT_EQ(view.walk(folder + "/link/absent.h", true, nodes).error, ENOENT);
      }
    });
  }
  walkers.clear();

  for (const Nodes& nodes : seen) EXPECT_EQ(nodes, seen.front());
}

TEST(View, SystemTempFoldersLeadToTheActionsOwnUnlessAMountLiesThere) {
  const TempFolder source;
  base::Snapshot snapshot;
  Nodes seen;
  sandbox::View plain(snapshot, {});
  EXPECT_EQ(plain.walk("/tmp", true, seen).node->path, sandbox::temp_folder);
  EXPECT_EQ(plain.walk("/dev/shm", true, seen).node->path, sandbox::temp_folder);

  sandbox::View with_tool(snapshot, {{.path = "/tmp/tool", .source = source.path()}});
  EXPECT_EQ(with_tool.walk("/tmp/tool", true, seen).node->source, source.path());
  EXPECT_EQ(with_tool.walk("/dev/shm", true, seen).node->path, sandbox::temp_folder);
}

}  // namespace
}  // namespace tenon::test
