// Whatever goes wrong around a build, it does not claim a wrong success, it leaves no process and no mount,
// and the next build is right without `clean`.

#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <list>
#include <string>
#include <vector>

#include "soak/disk.h"
#include "soak/trial.h"
#include "support/archive.h"
#include "support/gate.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

// Parents come before their children. Any of them may have ended by now.
std::vector<pid_t> family_of(pid_t process) {
  std::vector<pid_t> family{process};
  for (std::size_t next = 0; next < family.size(); ++next) {
    std::error_code gone;
    for (fs::directory_iterator thread{"/proc/" + std::to_string(family[next]) + "/task", gone}, end;
         thread != end; thread.increment(gone)) {
      std::ifstream children{thread->path() / "children"};
      for (pid_t child = 0; children >> child;) {
        family.push_back(child);
      }
    }
  }
  return family;
}

std::vector<pid_t> keepers_of(pid_t tenon) {
  std::vector<pid_t> keepers = family_of(tenon);
  std::erase_if(keepers, [](pid_t process) {
    std::error_code gone;
    return fs::read_symlink("/proc/" + std::to_string(process) + "/exe", gone).filename() != "tenon-keeper";
  });
  return keepers;
}

// While it lives, what a command leaves behind becomes a child of this process.
class Orphanage {
 public:
  Orphanage() { prctl(PR_SET_CHILD_SUBREAPER, 1); }
  ~Orphanage() { prctl(PR_SET_CHILD_SUBREAPER, 0); }
  Orphanage(const Orphanage&) = delete;
  Orphanage& operator=(const Orphanage&) = delete;
  Orphanage(Orphanage&&) = delete;
  Orphanage& operator=(Orphanage&&) = delete;

  [[nodiscard]] static bool empties() {
    return eventually([] { return waitpid(-1, nullptr, WNOHANG | __WALL) < 0; });
  }
};

class Faults : public testing::TestWithParam<Plan> {
 protected:
  // Leaves the next build something to do: a change, and now and then all that it has done before.
  void make_work() {
    trial_.change();
    if (trial_.one_in(3)) {
      remove_outputs();
    }
    if (trial_.one_in(4)) {
      trial_.note("empty the cache");
      ASSERT_EQ(project().tenon({"cache", "gc", "--limit", "0"}).status, 0);
    }
  }

  void remove_outputs() {
    trial_.note("remove what is in out/");
    for (const auto& entry : fs::directory_iterator{project().path("out")}) {
      fs::remove_all(entry);
    }
  }

  // A build on a disk that refuses writes either needs none, or blames the disk.
  testing::AssertionResult is_right_or_blames(const std::string& cause) {
    trial_.note("build");
    const Result result = run(trial_.build_command());
    const bool blames = result.status == 2 && contains(result.text(), cause);
    return blames ? testing::AssertionSuccess() : trial_.is_right(result);
  }

  void fill_and_mend(const Path& folder, std::size_t blocks_needed, std::size_t files_needed) {
    const Disk disk{folder};
    ASSERT_TRUE(trial_.builds_right());
    for (unsigned step = 0; step < GetParam().steps; ++step) {
      make_work();
      const bool blocks = trial_.one_in(2);
      const std::size_t room = trial_.below(blocks ? blocks_needed : files_needed);
      trial_.note("leave room for " + std::to_string(room) + (blocks ? " blocks" : " files"));
      if (blocks) {
        disk.leave_blocks(room);
      } else {
        disk.leave_files(room);
      }
      ASSERT_TRUE(is_right_or_blames("No space left on device"));
      disk.mend();
      ASSERT_TRUE(recovers());
      ASSERT_EQ(project().read("out/.gitignore"), "*\n");
    }
  }

  void damage(const Path& file) {
    std::string bytes = read_file(file);
    const std::size_t place = trial_.below(std::max<std::size_t>(bytes.size(), 1));
    const std::string how = trial_.one_of(Words{"cut", "flip", "zero", "extend", "remove"});
    trial_.note(how + " " + file.string() + " at " + std::to_string(place));
    if (how == "remove") {
      fs::permissions(file.parent_path(), fs::perms::owner_write, fs::perm_options::add);
      fs::remove(file);
      return;
    }
    if (how == "flip" && !bytes.empty()) {
      bytes[place] ^= 1;
    } else if (how == "cut") {
      bytes.resize(place);
    } else if (how == "zero") {
      bytes.assign(bytes.size(), '\0');
    } else {
      bytes += "more";
    }
    write_file(file, bytes);
  }

  testing::AssertionResult recovers() {
    if (!Orphanage::empties()) {
      return trial_.failure() << "A process was left.";
    }
    if (contains(read_file("/proc/self/mountinfo"), project().cache().string() + "/")) {
      return trial_.failure() << "A mount was left.";
    }
    return trial_.builds_right();
  }

  Project& project() { return trial_.project(); }

  Orphanage orphanage_;
  Trial trial_{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Soak, Faults, testing::ValuesIn(plans(10)), plan_name);

TEST_P(Faults, AnyOfItsProcessesMayBeKilledAtAnyMoment) {
  ASSERT_TRUE(trial_.builds_right());
  for (unsigned step = 0; step < GetParam().steps; ++step) {
    make_work();
    const std::string whom = trial_.one_of(Words{"Tenon", "a keeper", "any process", "all processes"});
    const std::size_t which = trial_.below(1000);
    trial_.note("start a build, and kill " + whom);
    Process build{trial_.build_command()};
    trial_.wait_a_moment();
    std::vector<pid_t> victims = whom == "a keeper" ? keepers_of(build.id()) : family_of(build.id());
    if (whom != "all processes" && !victims.empty()) {
      victims = {victims[whom == "Tenon" ? 0 : which % victims.size()]};
    }
    for (const pid_t victim : victims) {
      kill(victim, SIGKILL);
    }
    const Result result = build.wait();
    if (result.status == 0) {
      ASSERT_TRUE(trial_.is_right(result));
    }
    ASSERT_TRUE(result.status <= 2 || result.signal == SIGKILL) << trial_.failure().message();
    ASSERT_TRUE(recovers());
  }
  ASSERT_EQ(project().tenon({"cache", "verify"}).status, 0);
  ASSERT_EQ(project().tenon({"cache", "gc"}).status, 0);
  EXPECT_TRUE(fs::is_empty(project().cache() / "tmp"));
}

TEST_P(Faults, CachesDiskMayFillAtAnyWrite) { fill_and_mend(project().cache(), 24, 80); }

TEST_P(Faults, ProjectsDiskMayFillAtAnyWrite) { fill_and_mend(project().path("out"), 10, 16); }

TEST_P(Faults, ReadOnlyCacheServesWhatItHasAndIsBlamedForTheRest) {
  const Disk disk{project().cache()};
  ASSERT_TRUE(trial_.builds_right());
  for (unsigned step = 0; step < GetParam().steps; ++step) {
    trial_.note("make the cache read-only");
    disk.make_read_only();
    if (trial_.choices().at(breakage) == "none") {
      remove_outputs();
      ASSERT_TRUE(trial_.builds_right());
    }
    trial_.change();
    ASSERT_TRUE(is_right_or_blames("Read-only file system"));
    disk.mend();
    ASSERT_TRUE(recovers());
  }
}

TEST_P(Faults, AnyFileInTheCacheOrInOutMayBeDamaged) {
  ASSERT_TRUE(trial_.builds_right());
  for (unsigned step = 0; step < GetParam().steps; ++step) {
    for (const Path& folder : {project().path("out"), project().cache() / "blobs",
                               project().cache() / "results", project().cache() / "trees"}) {
      const std::size_t rarity = trial_.one_of(std::vector<std::size_t>{1, 3, 10, 1000});
      for (const Path& file : files_below(folder)) {
        if (trial_.one_in(rarity)) {
          damage(file);
        }
      }
    }
    trial_.change();
    ASSERT_TRUE(recovers());
  }
}

TEST_P(Faults, EntriesMayBeEvictedOrDeletedDuringABuild) {
  ASSERT_TRUE(trial_.builds_right());
  for (unsigned step = 0; step < GetParam().steps; ++step) {
    make_work();
    const bool evicts = trial_.one_in(2);
    trial_.note(evicts ? "evict all during a build" : "delete entries during a build");
    Process build{trial_.build_command()};
    trial_.wait_a_moment();
    if (evicts) {
      ASSERT_EQ(project().tenon({"cache", "gc", "--limit", "0"}).status, 0) << trial_.failure().message();
    } else {
      // Not tmp/, which holds what the running steps have written so far.
      for (const char* folder : {"blobs", "results", "trees"}) {
        if (!trial_.one_in(3)) {
          run({"rm", "-rf", project().cache() / folder});
        }
      }
    }
    const Result result = build.wait();
    if (evicts || result.status == 0) {
      ASSERT_TRUE(trial_.is_right(result));
    }
    ASSERT_LE(result.status, 2) << trial_.failure().message();
    ASSERT_TRUE(recovers());
  }
}

TEST_P(Faults, EightBuildsOfOneProjectAreAllRight) {
  ASSERT_TRUE(trial_.builds_right());
  for (unsigned step = 0; step < GetParam().steps; ++step) {
    make_work();
    trial_.note("start nine builds, and kill the first");
    Process first{trial_.build_command()};
    std::list<Process> builds;
    for (int count = 0; count < 8; ++count) {
      builds.emplace_back(trial_.build_command());
    }
    first.send(SIGKILL);
    first.wait();
    for (Process& build : builds) {
      build.wait();
    }
    for (Process& build : builds) {
      ASSERT_TRUE(trial_.is_right(build.wait()));
    }
    ASSERT_TRUE(recovers());
  }
}

// The limit is below what they need together, so each evicts what the others made.
TEST_P(Faults, EightProjectsOnOneSmallCacheAreAllRight) {
  constexpr unsigned count = 8;
  std::list<Trial> trials;
  for (unsigned index = 0; index < count; ++index) {
    Project& other =
        trials.emplace_back(Plan{GetParam().seed * count + index, 0, GetParam().model}).project();
    other.use_cache(project().cache());
    other.set_env("TENON_CACHE_LIMIT", "200K");
  }
  for (unsigned step = 0; step < GetParam().steps; step += 4) {
    std::list<Process> builds;
    for (Trial& trial : trials) {
      builds.emplace_back(trial.build_command());
    }
    auto build = builds.begin();
    for (Trial& trial : trials) {
      ASSERT_TRUE(trial.is_right(build++->wait()));
      trial.change();
    }
  }
  EXPECT_TRUE(Orphanage::empties());
  EXPECT_EQ(project().tenon({"cache", "verify"}).status, 0);
}

// The moments that matter most, which chance seldom finds.
class HeldStep : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { project_.use_sandbox(GetParam()); }

  // The program prints 2 if the header is found, and 1 if not.
  void look_for(const std::string& header) {
    project_.write("main.c",
                   program_printing("VALUE", "#if __has_include(<" + header +
                                                 ">)\n#define VALUE 2\n#else\n#define VALUE 1\n#endif"));
  }

  Project project_;
  Gate gate_;
};

INSTANTIATE_TEST_SUITE_P(Each, HeldStep, testing::Values("namespaces", "landlock", "none"), parameter_name);

TEST_P(HeldStep, EndsWhenItsKeeperIsKilled) {
  project_.wrap_compile_of("main.c", gate_.command() + R"(cc "$@")");
  Process build = project_.start("build", {"-j", "1"});
  gate_.wait_for_step();
  const std::vector<pid_t> keepers = keepers_of(build.id());
  ASSERT_FALSE(keepers.empty());
  kill(keepers.back(), SIGKILL);
  EXPECT_TRUE(refused(build.wait(), "ENV0003", 2));
  EXPECT_TRUE(gate_.waiting().empty());
  gate_.open();
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_P(HeldStep, RunsAgainIfAnIncludeFolderWasAwayMeanwhile) {
  look_for("optional.h");
  project_.write("deep/include/optional.h", "");
  project_.extend_manifest("include = ['deep/include']");
  Gate after;
  project_.wrap_compile_of("main.c", gate_.command() + "cc \"$@\"\n" + after.command());
  Process build = project_.start("build");
  gate_.wait_for_step();
  fs::rename(project_.path("deep/include"), project_.path("../away"));
  gate_.open();
  after.wait_for_step();
  fs::rename(project_.path("../away"), project_.path("deep/include"));
  after.open();
  EXPECT_EQ(build.wait().status, 0);
  EXPECT_EQ(project_.execute({project_.output()}).out, "2\n");
}

TEST_P(HeldStep, RunsAgainIfItsSourceTreeLostAFolderOrALink) {
  write_archive(project_.path("../tree.tar.gz"),
                {{"top/include/real.h", ""}, {"top/include/alias.h", "real.h", Entry::Kind::SymbolicLink}});
  project_.extend_manifest(
      "include = ['@tree/include']\n[native.vendor]\ntree = { path = '../tree.tar.gz' }");
  project_.wrap_compile_of("main.c", gate_.command() + R"(cc "$@")");
  for (const char* lost : {"", "include", "include/alias.h"}) {
    look_for("alias.h");
    project_.write("main.c", project_.read("main.c") + "// " + lost + "\n");
    Process build = project_.start("build");
    gate_.wait_for_step();
    for (const auto& tree : fs::directory_iterator{project_.cache() / "trees"}) {
      ASSERT_EQ(run({"chmod", "-R", "u+w", tree.path()}).status, 0);
      fs::remove_all(tree.path() / lost);
    }
    ASSERT_TRUE(eventually([&] {
      gate_.release();
      return !build.running();
    }));
    EXPECT_EQ(build.wait().status, 0) << lost;
    EXPECT_EQ(project_.execute({project_.output()}).out, "2\n") << lost;
  }
}

// As after a CI service has carried it from one job to the next in a zip file.
TEST(CopiedCache, ThatLostItsModesStillRunsTests) {
  Project project;
  project.manifest("[test.unit]\nsources = ['main.c']\ndata = ['data.txt']");
  project.write("data.txt", "1");
  ASSERT_EQ(project.test().status, 0);
  for (const Path& file : files_below(project.cache())) {
    fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  }
  project.write("data.txt", "2");
  EXPECT_EQ(project.test_report().tests(), Words{"unit passed"});
}

}  // namespace
}  // namespace tenon::test
