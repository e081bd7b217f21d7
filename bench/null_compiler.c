// Stands in for gcc where only the build tool's own time is measured. It knows the one-line units of
// workspace.py: an object holds the unit's value, and a program is a script that prints the sum of its
// values. With -DSLEEP=MICROSECONDS, a compile also sleeps so long.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char mark[] = "total += ";

static void fail(const char* path) {
  perror(path);
  exit(1);
}

static FILE* open_file(const char* path, const char* mode) {
  FILE* file = fopen(path, mode);
  if (file == NULL) fail(path);
  return file;
}

static long sum_of_values(const char* path) {
  FILE* file = open_file(path, "r");
  char line[512];
  long sum = 0;
  while (fgets(line, sizeof line, file) != NULL) {
    const char* found = strstr(line, mark);
    if (found != NULL) sum += strtol(found + strlen(mark), NULL, 10);
  }
  fclose(file);
  return sum;
}

struct Command {
  const char* output;
  const char* source;
  const char* depfile;
  const char* last;  // the word before the one that is being read
  long sum;
  long sleep;
};

static void read_word(const char* word, struct Command* command) {
  const char* ending = strrchr(word, '.');
  if (strcmp(command->last, "-o") == 0) {
    command->output = word;
  } else if (strcmp(command->last, "-MF") == 0) {
    command->depfile = word;
  } else if (strcmp(command->last, "-c") == 0) {
    command->source = word;
    command->sum = sum_of_values(word);
  } else if (strncmp(word, "-DSLEEP=", 8) == 0) {
    command->sleep = strtol(word + 8, NULL, 10);
  } else if (strncmp(word, "-Map=", 5) == 0) {
    fclose(open_file(word + 5, "w"));
  } else if (word[0] == '@') {
    FILE* file = open_file(word + 1, "r");
    char inner[4096];
    while (fscanf(file, " %4095[^\n]", inner) == 1) read_word(strdup(strtok(inner, "\"'")), command);
    fclose(file);
  } else if (ending != NULL && strcmp(ending, ".a") == 0) {
    command->sum += sum_of_values(word);
  }
  command->last = word;
}

int main(int count, char** words) {
  struct Command command = {.last = ""};
  for (int i = 1; i < count; ++i) read_word(words[i], &command);
  if (command.output == NULL) return puts("family_gcc") < 0;
  FILE* output = open_file(command.output, "w");
  if (command.source == NULL) {
    fprintf(output, "#!/bin/sh\necho %ld\n", command.sum);
    return fclose(output) != 0 || chmod(command.output, 0755) != 0;
  }
  if (command.depfile != NULL)
    fprintf(open_file(command.depfile, "w"), "%s: %s\n", command.output, command.source);
  usleep(command.sleep);
  fprintf(output, "%s%ld\n", mark, command.sum);
  return fclose(output) != 0;
}
