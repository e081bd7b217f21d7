// `watch run`: one program at a time, and nothing left behind.

#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>

#include "support/project.h"

namespace tenon::test {
namespace {

// It has a child that has left its session. Both have the program's argument.
constexpr std::string_view server = R"(#include <stdio.h>
#include <unistd.h>
#include "value.h"
int main(void) {
  if (fork() == 0) {
    setsid();
    printf("serving %d\n", VALUE);
    fflush(stdout);
  }
  for (;;) pause();
}
)";

// Without `watch` and its supervisor, which have the word too.
std::vector<pid_t> servers_with(const Project& project, const std::string& word) {
  std::vector<pid_t> found = processes_with(word);
  std::erase_if(found, [&](pid_t process) {
    return !read_file("/proc/" + std::to_string(process) + "/cmdline").starts_with(project.output().string());
  });
  return found;
}

TEST(WatchRun, EndsTheOldProgramWithItsChildrenAndStartsTheNew) {
  Project project;
  project.write("main.c", server);
  const std::string word = unique_word();
  Process watch = project.start("watch", {"run", "--", word});
  watch.wait_for_text("serving 1");
  const std::vector<pid_t> first = servers_with(project, word);
  ASSERT_EQ(first.size(), 2);

  project.write("notes.txt", "");
  watch.wait_for_text("Changed ./");
  EXPECT_EQ(servers_with(project, word), first);

  project.write("value.h", "#define VALUE 2\n");
  watch.wait_for_text("serving 2");
  EXPECT_TRUE(std::ranges::none_of(first, is_alive));

  watch.send(SIGKILL);
  EXPECT_TRUE(eventually([&] { return processes_with(word).empty(); }));
}

TEST(WatchRun, GoesOnAfterTheProgramEndsAndAfterABuildFails) {
  Project project;
  project.write("main.c", "int main(void) { return 3; }\n");
  Process watch = project.start("watch", {"run"});
  watch.wait_for_text("Exited with status 3");
  project.write("main.c", "int main(void) { return }\n");
  watch.wait_for_text("error[BLD0001]");
  project.write("main.c", "int main(void) { return 4; }\n");
  watch.wait_for_text("Exited with status 4");
  EXPECT_TRUE(refused(project.tenon({"watch", "run", "one", "two"}), "CLI0001", 2));
}

}  // namespace
}  // namespace tenon::test
