// A build.ninja and, after a form feed, the file "other", which is also read as a dyndep file.
#include "fuzz/target.h"
#include "ninja/dyndep.h"
#include "ninja/parser.h"

namespace tenon::fuzz {
namespace {

Samples samples() {
  return {
      "a = 1\npool p\n  depth = 2\nrule r\n  command = c $in ${a} $$ >$out\n  pool = p\n# note\n"
      "build o | p$ q: r i $\n  ../j | k || l |@ v\n  a = 2\nsubninja other\ndefault o\n\fbuild all: phony "
      "o\n",
      "rule r\n  command = c\nbuild o: r || other\n  dyndep = other\n"
      "\fninja_dyndep_version = 1\nbuild o | m: dyndep | n\n  restat = 1\n"};
}

bool read(std::string_view bytes) {
  const std::string_view first = bytes.substr(0, bytes.find('\f'));
  const std::string_view other = bytes.substr(std::min(first.size() + 1, bytes.size()));
  const auto text_of = [&](const std::string& path) { return std::string(path == "other" ? other : first); };
  try {
    ninja::Graph graph = ninja::parse("build.ninja", text_of, {.bytes = 1 << 20, .value_bytes = 1 << 16});
    if (const ninja::Node* file = graph.find("other")) load_dyndep(graph, *file, other);
    for (const ninja::Edge& edge : graph.edges) {
      graph.variable(edge, "command");
      for (const ninja::Node* output : edge.outputs) {
        require(output->producer == &edge, "an output has one producer");
        require(graph.find(output->path) == output, "a path is found by its clean spelling");
      }
    }
  } catch (const base::Error& error) {
    require(error.diagnostic().span.has_value(), "a refusal has a place");
    return false;
  }
  return true;
}

const bool added = add_target("ninja", {samples, read});

}  // namespace
}  // namespace tenon::fuzz
