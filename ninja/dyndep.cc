#include "ninja/dyndep.h"

#include <fmt/core.h>

#include <unordered_set>

#include "ninja/scanner.h"

namespace ninja {
namespace {

class DyndepParser {
 public:
  DyndepParser(Graph& graph, const Node& file, std::string_view text)
      : graph_(graph), file_(file), scanner_(text, file.path) {}

  void parse() {
    parse_version();
    while (const std::optional<std::string_view> word = scanner_.statement()) {
      if (word != "build")
        scanner_.fail_statement("expected `build`", "a dyndep file has only its version and edges");
      parse_edge();
    }
    for (const Edge* edge : file_.dyndep_of) {
      if (mentioned_.contains(edge)) continue;
      throw base::Error("BLD0014", fmt::format("the dyndep file '{}' leaves out this edge", file_.path),
                        "have the step that writes it name every edge that reads it", edge->span);
    }
  }

 private:
  // There are no variables here, so the text cannot grow.
  std::string expand(const Template& text) const {
    Budget unlimited(UINT64_MAX);
    return text.expand([](std::string_view /*name*/) { return ""; }, unlimited, scanner_.statement_span());
  }

  std::string expand_path(const Template& text) const {
    std::string path = expand(text);
    if (path.empty()) scanner_.fail_statement("a path is empty", "a dyndep file has no variables");
    return path;
  }

  void parse_version() {
    const std::string version =
        scanner_.statement() == "ninja_dyndep_version" ? expand(scanner_.assigned_value()) : "";
    if (version != "1" && version != "1.0" && !version.starts_with("1-") && !version.starts_with("1.0-") &&
        !version.starts_with("1.0."))
      scanner_.fail_statement("this is no dyndep file of version 1",
                              "start it with `ninja_dyndep_version = 1`");
  }

  Nodes implicit_nodes() {
    Nodes nodes;
    if (!scanner_.take("|")) return nodes;
    for (const Template& path : scanner_.paths()) nodes.push_back(&graph_.add(expand_path(path)));
    return nodes;
  }

  void parse_edge() {
    const std::string output = expand_path(scanner_.path());
    const Node* node = graph_.find(output);
    Edge* edge = node != nullptr ? node->producer : nullptr;
    if (edge == nullptr || edge->dyndep != &file_)
      scanner_.fail_statement(fmt::format("no edge that reads this file makes '{}'", output),
                              "set `dyndep` for that edge");
    if (!mentioned_.insert(edge).second)
      scanner_.fail_statement(fmt::format("the edge that makes '{}' is named twice", output),
                              "say all of it in one line");

    const Nodes outputs = implicit_nodes();
    scanner_.expect(":");
    if (scanner_.name("`dyndep`") != "dyndep")
      scanner_.fail_statement("expected `dyndep`", "write that in place of a rule");
    const Nodes inputs = implicit_nodes();
    scanner_.expect_line_end();
    // Keys hold what files contain, so `restat` changes nothing.
    if (const std::optional<Scanner::Binding> binding = scanner_.binding();
        binding && binding->name != "restat")
      scanner_.fail_statement(fmt::format("a dyndep file cannot set `{}`", binding->name),
                              "it can set only `restat`");

    for (Node* made : outputs) set_producer(*made, *edge, scanner_.statement_span());
    for (Node* input : inputs) input->is_input = true;
    base::append(edge->implicit_outputs, outputs);
    base::append(edge->implicit_inputs, inputs);
  }

  Graph& graph_;
  const Node& file_;
  Scanner scanner_;
  std::unordered_set<const Edge*> mentioned_;
};

}  // namespace

void load_dyndep(Graph& graph, const Node& file, std::string_view text) {
  DyndepParser(graph, file, text).parse();
}

}  // namespace ninja
