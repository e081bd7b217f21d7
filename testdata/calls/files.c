// Calls on files and sockets in the places that programs take for granted.
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <semaphore.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

#include "check.h"

static char folder[] = "/tmp/calls.XXXXXX";

static char* in_folder(const char* name) {
  char* path = NULL;
  CHECK(asprintf(&path, "%s/%s", folder, name) > 0);
  return path;
}

static void temp_files(void) {
  struct stat about;
  char text[64] = "";
  CHECK(tmpfile() != NULL && mkdtemp(folder) != NULL);
  const int file = open(in_folder("a"), O_WRONLY | O_CREAT | O_EXCL, 0600);
  CHECK(write(file, "#!/bin/sh\nexit 0\n", 17) == 17 && close(file) == 0);
  CHECK(chmod(in_folder("a"), 0700) == 0 && mkdir(in_folder("sub"), 0700) == 0);
  CHECK(rename(in_folder("a"), in_folder("sub/b")) == 0 && link(in_folder("sub/b"), in_folder("c")) == 0);
  CHECK(symlink(in_folder("c"), in_folder("d")) == 0 && readlink(in_folder("d"), text, 63) > 0);
  CHECK(strcmp(text, in_folder("c")) == 0);
  CHECK(stat(in_folder("d"), &about) == 0 && about.st_size == 17 && about.st_nlink == 2);
  CHECK(system(in_folder("d")) == 0);
  CHECK(access(realpath(in_folder("sub/../d"), NULL), X_OK) == 0);
  CHECK(readdir(opendir(folder)) != NULL && opendir("/tmp") != NULL);
  CHECK(chdir(folder) == 0 && unlink("d") == 0 && unlink("c") == 0 && unlink(in_folder("sub/b")) == 0);
  CHECK(rmdir(in_folder("sub")) == 0 && rmdir(folder) == 0);
}

static void shared_memory(void) {
  char name[32];
  sprintf(name, "/calls.%d", getpid());
  const int memory = shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600);
  CHECK(ftruncate(memory, 4096) == 0 && shm_open(name, O_RDONLY, 0) >= 0 && shm_unlink(name) == 0);
  CHECK(sem_post(sem_open(name, O_CREAT | O_EXCL, 0600, 0)) == 0 && sem_unlink(name) == 0);
  CHECK(fchmod(memfd_create("own", 0), 0500) == 0);
}

// A name that starts with @ is abstract.
static void talk_through(const char* name, int clients) {
  struct sockaddr_un address = {AF_UNIX}, bound = {0};
  strcpy(address.sun_path, name);
  socklen_t size = offsetof(struct sockaddr_un, sun_path) + strlen(name) + (*name != '@'),
            room = sizeof bound;
  if (*name == '@') {
    address.sun_path[0] = 0;
    const int earlier = socket(AF_UNIX, SOCK_STREAM, 0);
    CHECK(bind(earlier, (struct sockaddr*)&address, size) == 0 && close(earlier) == 0);
  }
  const int server = socket(AF_UNIX, SOCK_STREAM, 0);
  CHECK(bind(server, (struct sockaddr*)&address, size) == 0 && listen(server, 1) == 0);
  CHECK(getsockname(server, (struct sockaddr*)&bound, &room) == 0);
  CHECK(room == size && memcmp(&bound, &address, size) == 0);
  CHECK(bind(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr*)&address, size) < 0 && errno == EADDRINUSE);
  if (fork() == 0) {
    for (int i = 0; i < clients; ++i) {
      const int client = socket(AF_UNIX, SOCK_STREAM, 0);
      CHECK(connect(client, (struct sockaddr*)&address, size) == 0 && write(client, "x", 1) == 1);
      close(client);
    }
    _exit(0);
  }
  usleep(30000);  // so that the queue fills
  for (int i = 0; i < clients; ++i) {
    char byte = 0;
    CHECK(access(".", F_OK) == 0);
    const int accepted = accept(server, NULL, NULL);
    CHECK(read(accepted, &byte, 1) == 1 && byte == 'x' && read(accepted, &byte, 1) == 0);
  }
  CHECK(wait(NULL) > 0 && close(server) == 0);
  CHECK(connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr*)&address, size) < 0 &&
        errno == ECONNREFUSED);
  CHECK(*name == '@' || unlink(name) == 0);
}

static void unix_sockets(void) {
  char* name = NULL;
  CHECK(mkdtemp(folder) != NULL);
  talk_through(in_folder("socket"), 6);
  talk_through("relative.socket", 1);
  CHECK(asprintf(&name, "@%s", folder) > 0);
  talk_through(name, 1);
  CHECK(asprintf(&name, "%s/socket", getenv("TMPDIR")) > 0 && strlen(name) < 108);
  talk_through(name, 1);
  CHECK(rmdir(folder) == 0);
}

static long time_of(const char* file) {
  struct stat about;
  CHECK(stat(file, &about) == 0);
  return about.st_mtim.tv_sec * 1000000 + about.st_mtim.tv_nsec / 1000;
}

// libc makes none of these, but Go and older libraries do.
static void less_common_calls(void) {
  CHECK(close(creat("file", 0600)) == 0);
  CHECK(syscall(SYS_utime, "file", &(struct utimbuf){1, 2}) == 0 && time_of("file") == 2000000);
  CHECK(syscall(SYS_utimes, "file", (struct timeval[]){{1, 0}, {3, 4}}) == 0 && time_of("file") == 3000004);
  CHECK(syscall(SYS_futimesat, AT_FDCWD, "file", (struct timeval[]){{1, 0}, {5, 6}}) == 0);
  CHECK(time_of("file") == 5000006);
  CHECK(syscall(SYS_openat2, AT_FDCWD, "file", &(struct open_how){O_RDONLY}, sizeof(struct open_how)) >= 0);
  CHECK(unlink("file") == 0);
}

int main(int argc, char** argv) {
  CASE(temp_files)
  CASE(shared_memory)
  CASE(unix_sockets)
  CASE(less_common_calls)
  return 2;
}
