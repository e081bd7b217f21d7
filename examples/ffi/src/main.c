// Usage: ffi [PLUGIN]
// Measures a series twice: with the library that is linked in, and with a plugin that is loaded now.

#include <stdio.h>

#include "series.h"

#ifdef _WIN32
#include <windows.h>
#define PLUGIN_ENDING ".dll"
#else
#include <dlfcn.h>
#ifdef __APPLE__
#define PLUGIN_ENDING ".dylib"
#else
#define PLUGIN_ENDING ".so"
#endif
#endif

// A name without a folder is enough: the program's own folder is searched.
static Measure* load_measure(const char* file) {
#ifdef _WIN32
  HMODULE plugin = LoadLibraryA(file);
  return plugin ? (Measure*)GetProcAddress(plugin, "measure") : NULL;
#else
  void* plugin = dlopen(file, RTLD_NOW);
  return plugin ? (Measure*)dlsym(plugin, "measure") : NULL;
#endif
}

int main(int argc, char** argv) {
  static const double values[] = {1, 3, 8};
  const Series series = {values, sizeof values / sizeof *values};
  printf("mean %.2f\n", series_mean(series));

  const char* name = argc > 1 ? argv[1] : "variance";
  char file[256];
  snprintf(file, sizeof file, "%s" PLUGIN_ENDING, name);
  Measure* measure = load_measure(file);
  if (!measure) {
    fprintf(stderr, "ffi: cannot load the plugin %s\n", file);
    return 1;
  }
  printf("%s %.2f\n", name, measure(series));
  return 0;
}
