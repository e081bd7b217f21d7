// A program of named cases. `PROGRAM CASE` succeeds if every call of the case did as the kernel documents.
#pragma once

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                  \
  do {                                                                    \
    if (!(condition)) {                                                   \
      printf("line %d: %s: %s\n", __LINE__, #condition, strerror(errno)); \
      exit(1);                                                            \
    }                                                                     \
  } while (0)

#define CASE(name)                            \
  if (argc == 2 && !strcmp(argv[1], #name)) { \
    name();                                   \
    return 0;                                 \
  }
