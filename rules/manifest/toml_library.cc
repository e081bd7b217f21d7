// toml++'s own code, compiled once. Debian's shared library would bring the shared libstdc++ to every start.
#define TOML_IMPLEMENTATION
#include <toml++/toml.h>
