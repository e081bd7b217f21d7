// Tries one thing, `probe VERB OPERAND`, and says whether it was allowed. It succeeds if it was.

#include <arpa/inet.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static bool can_read(const char* file) { return open(file, O_RDONLY) >= 0; }

static bool can_append(const char* file) { return write(open(file, O_WRONLY | O_APPEND), "\n", 1) == 1; }

static bool can_create(const char* file) { return open(file, O_WRONLY | O_CREAT | O_EXCL, 0644) >= 0; }

static bool can_chmod(const char* file) { return chmod(file, 0777) == 0; }

static bool can_getenv(const char* name) { return getenv(name) != NULL; }

static struct sockaddr_in loopback(const char* port) {
  return (struct sockaddr_in){
      .sin_family = AF_INET, .sin_port = htons(atoi(port)), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static bool connects(struct sockaddr_in address) {
  return connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr*)&address, sizeof address) == 0;
}

static bool can_connect(const char* port) { return connects(loopback(port)); }

// Listens, and connects to itself.
static bool can_serve(const char* port) {
  struct sockaddr_in address = loopback(port);
  socklen_t size = sizeof address;
  const int server = socket(AF_INET, SOCK_STREAM, 0);
  return bind(server, (struct sockaddr*)&address, size) == 0 && listen(server, 1) == 0 &&
         getsockname(server, (struct sockaddr*)&address, &size) == 0 && connects(address);
}

// The operands of the next two only mark the process, so that it can be found from outside.
static bool can_linger(const char* mark) {
  (void)mark;
  return sleep(300) == 0;
}

// Leaves behind a child that has asked for a session of its own.
static bool can_detach(const char* mark) {
  int ready[2];
  char byte = 0;
  if (pipe(ready) != 0) return false;
  if (fork() == 0) {
    setsid();
    _exit(write(ready[1], &byte, 1) == 1 && can_linger(mark) ? 0 : 1);
  }
  close(ready[1]);
  return read(ready[0], &byte, 1) == 1;
}

static const struct {
  const char* verb;
  bool (*attempt)(const char*);
} verbs[] = {{"read", can_read},   {"append", can_append}, {"create", can_create},
             {"chmod", can_chmod}, {"getenv", can_getenv}, {"connect", can_connect},
             {"serve", can_serve}, {"linger", can_linger}, {"detach", can_detach}};

int main(int argc, char** argv) {
  for (size_t i = 0; argc == 3 && i < sizeof verbs / sizeof *verbs; ++i) {
    if (strcmp(argv[1], verbs[i].verb) == 0) {
      const bool allowed = verbs[i].attempt(argv[2]);
      puts(allowed ? "probe: allowed" : "probe: refused");
      return allowed ? 0 : 1;
    }
  }
  fputs("usage: probe VERB OPERAND\n", stderr);
  return 2;
}
