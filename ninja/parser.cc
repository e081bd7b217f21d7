#include "ninja/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "ninja/scanner.h"

namespace ninja {
namespace {

constexpr std::string_view rule_variables[] = {
    "command",          "depfile", "deps",   "description", "dyndep",         "generator",
    "msvc_deps_prefix", "pool",    "restat", "rspfile",     "rspfile_content"};

// Ninja reads the digits at the start, and takes anything else for zero.
int64_t leading_number(std::string_view text) {
  int64_t number = 0;
  text = base::trimmed(text);
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

struct Reading {
  Graph& graph;
  const FileReader& read;
  Budget budget;
};

class FileParser {
 public:
  FileParser(Reading& reading, Scope& scope, const std::string& path, std::string_view text, unsigned depth)
      : reading_(reading),
        graph_(reading.graph),
        scope_(scope),
        scanner_(text, path),
        text_size_(text.size()),
        depth_(depth) {}

  void parse() {
    // Opening a file takes time, however short the file is.
    constexpr uint64_t bytes_per_file = 4096;
    reading_.budget.spend(text_size_ + bytes_per_file, scanner_.statement_span());
    while (const std::optional<std::string_view> word = scanner_.statement()) {
      if (word == "build") {
        parse_edge();
      } else if (word == "rule") {
        parse_rule();
      } else if (word == "pool") {
        parse_pool();
      } else if (word == "default") {
        parse_defaults();
      } else if (word == "include" || word == "subninja") {
        parse_file(word == "include" ? scope_ : graph_.scopes.emplace_back(Scope{&scope_}));
      } else {
        parse_variable(*word);
      }
    }
  }

 private:
  std::string expand(const Template& text, const Scope& scope) {
    return text.expand([&](std::string_view name) { return scope.variable(name); }, reading_.budget,
                       scanner_.statement_span());
  }

  std::string expand_path(const Template& text, const Scope& scope) {
    std::string path = expand(text, scope);
    if (path.empty()) scanner_.fail_statement("a path is empty", "set the variable that it is made of");
    return path;
  }

  Nodes nodes_of(const std::vector<Template>& paths, const Scope& scope) {
    // What a node and its place in a list take of memory.
    constexpr uint64_t bytes_per_path = 16;
    reading_.budget.spend(paths.size() * bytes_per_path, scanner_.statement_span());
    Nodes nodes;
    nodes.reserve(paths.size());
    for (const Template& path : paths) nodes.push_back(&graph_.add(expand_path(path, scope)));
    return nodes;
  }

  void parse_variable(std::string_view name) {
    std::string value = expand(scanner_.assigned_value(), scope_);
    if (name == "ninja_required_version") {
      const size_t dot = value.find('.');
      const std::pair needed(leading_number(value),
                             dot == std::string::npos ? 0 : leading_number(value.substr(dot + 1)));
      if (needed > std::pair<int64_t, int64_t>(1, 11)) {
        scanner_.fail_statement(
            fmt::format("the file needs Ninja {}, and Tenon reads what Ninja 1.11 does", value),
            "write the file with an older release of its generator");
      }
    }
    scope_.variables[std::string(name)] = std::move(value);
  }

  void parse_file(Scope& scope) {
    const std::string path = expand_path(scanner_.path(), scope_);
    scanner_.expect_line_end();
    if (depth_ >= graph_.limits.nesting) {
      scanner_.fail_statement(fmt::format("files are nested more than {} deep", graph_.limits.nesting),
                              "look for a file that includes itself");
    }
    const std::optional<std::string> text = reading_.read(path);
    if (!text)
      scanner_.fail_statement(fmt::format("there is no file '{}'", path),
                              "a path starts at the build folder");
    FileParser(reading_, scope, path, *text, depth_ + 1).parse();
  }

  void parse_pool() {
    const std::string name(scanner_.name("the name of a pool"));
    scanner_.expect_line_end();
    std::optional<int64_t> depth;
    while (const std::optional<Scanner::Binding> binding = scanner_.binding()) {
      if (binding->name != "depth")
        scanner_.fail_statement(fmt::format("a pool has no variable `{}`", binding->name),
                                "give it only `depth`");
      depth = leading_number(expand(binding->value, scope_));
    }
    if (depth.value_or(-1) < 0)
      scanner_.fail_statement("the pool has no depth", "add a line such as `  depth = 1`");
    const Pool pool{name, static_cast<uint32_t>(std::min<int64_t>(*depth, UINT32_MAX))};
    if (!graph_.pools.emplace(name, pool).second)
      scanner_.fail_statement(fmt::format("there is a pool '{}' already", name),
                              "give one of them another name");
  }

  void parse_rule() {
    Rule rule{std::string(scanner_.name("the name of a rule"))};
    scanner_.expect_line_end();
    if (scope_.rules.contains(rule.name))
      scanner_.fail_statement(fmt::format("there is a rule '{}' already", rule.name),
                              "give one of them another name");
    while (std::optional<Scanner::Binding> binding = scanner_.binding()) {
      if (std::ranges::count(rule_variables, binding->name) == 0)
        scanner_.fail_statement(fmt::format("a rule has no variable `{}`", binding->name),
                                "set it for the file or for an edge");
      rule.variables[std::string(binding->name)] = std::move(binding->value);
    }
    // As in Ninja, asking makes these three empty, so that the file's variables of those names stay hidden.
    if (rule.variables["rspfile"].empty() != rule.variables["rspfile_content"].empty())
      scanner_.fail_statement("the rule has only one of `rspfile` and `rspfile_content`",
                              "give both, or neither");
    if (rule.variables["command"].empty())
      scanner_.fail_statement("the rule has no command",
                              "add a line such as `  command = cc -c $in -o $out`");
    scope_.rules.emplace(rule.name, rule);
  }

  void parse_defaults() {
    const std::vector<Template> paths = scanner_.paths();
    if (paths.empty()) scanner_.fail("expected a path", "name what to build by default");
    scanner_.expect_line_end();
    for (const Template& text : paths) {
      const std::string path = expand_path(text, scope_);
      if (graph_.defaults.emplace_back(graph_.find(path)) == nullptr)
        scanner_.fail_statement(fmt::format("no edge above names '{}'", path),
                                "put `default` after the edge");
    }
  }

  std::vector<Template> paths_after(std::string_view sign) {
    return scanner_.take(sign) ? scanner_.paths() : std::vector<Template>();
  }

  // An edge's variables do not see each other.
  const Scope& parse_edge_variables() {
    Scope* own = nullptr;
    while (const std::optional<Scanner::Binding> binding = scanner_.binding()) {
      if (own == nullptr) own = &graph_.scopes.emplace_back(Scope{&scope_});
      own->variables[std::string(binding->name)] = expand(binding->value, scope_);
    }
    return own != nullptr ? *own : scope_;
  }

  void parse_edge() {
    const std::vector<Template> outputs = scanner_.paths();
    const std::vector<Template> implicit_outputs = paths_after("|");
    if (outputs.empty() && implicit_outputs.empty())
      scanner_.fail("expected a path", "name what the edge makes");
    scanner_.expect(":");
    const std::string_view rule = scanner_.name("the name of a rule");
    Edge& edge =
        graph_.edges.emplace_back(Edge{.rule = scope_.rule(rule), .span = scanner_.statement_span()});
    if (edge.rule == nullptr)
      scanner_.fail_statement(fmt::format("there is no rule '{}'", rule), "put the rule before the edge");
    const std::vector<Template> inputs = scanner_.paths();
    const std::vector<Template> implicit_inputs = paths_after("|");
    const std::vector<Template> order_only_inputs = paths_after("||");
    const std::vector<Template> validations = paths_after("|@");
    scanner_.expect_line_end();
    const Scope& scope = *(edge.scope = &parse_edge_variables());

    choose_pool(edge);
    edge.outputs = nodes_of(outputs, scope);
    edge.implicit_outputs = nodes_of(implicit_outputs, scope);
    edge.inputs = nodes_of(inputs, scope);
    edge.implicit_inputs = nodes_of(implicit_inputs, scope);
    edge.order_only_inputs = nodes_of(order_only_inputs, scope);
    edge.validations = nodes_of(validations, scope);
    connect(edge);
    choose_dyndep(edge);
  }

  std::string variable_of(const Edge& edge, std::string_view name) {
    return graph_.variable(edge, name, reading_.budget);
  }

  void choose_pool(Edge& edge) {
    const std::string name = variable_of(edge, "pool");
    if (name.empty()) return;
    const auto pool = graph_.pools.find(name);
    if (pool == graph_.pools.end())
      scanner_.fail_statement(fmt::format("there is no pool '{}'", name), "put the pool before the edge");
    edge.pool = &pool->second;
  }

  static void connect(Edge& edge) {
    for (const Nodes* outputs : {&edge.outputs, &edge.implicit_outputs}) {
      for (Node* output : *outputs) set_producer(*output, edge, edge.span);
    }
    // Ninja allows a phony edge to name itself, which CMake 2.8 and 3.0 did.
    if (edge.is_phony() && edge.outputs.size() == 1 && edge.implicit_outputs.empty() &&
        edge.implicit_inputs.empty()) {
      std::erase(edge.inputs, edge.outputs.front());
      std::erase(edge.order_only_inputs, edge.outputs.front());
    }
    for (Node* input : edge.all_inputs()) input->is_input = true;
  }

  void choose_dyndep(Edge& edge) {
    const std::string path = variable_of(edge, "dyndep");
    if (path.empty()) return;
    Node* file = graph_.find(path);
    if (std::ranges::count(edge.all_inputs(), file) == 0)
      scanner_.fail_statement(fmt::format("the dyndep file '{}' is no input of the edge", path),
                              "name it after `||`");
    edge.dyndep = file;
    file->dyndep_of.push_back(&edge);
  }

  Reading& reading_;
  Graph& graph_;
  Scope& scope_;
  Scanner scanner_;
  size_t text_size_;
  unsigned depth_;
};

}  // namespace

Graph parse(const std::string& path, const FileReader& read, const Limits& limits) {
  const std::optional<std::string> text = read(path);
  if (!text)
    throw base::Error("BLD0014", fmt::format("there is no file '{}'", path), "generate it first",
                      base::Span{path, 1, 1});
  Graph graph(limits);
  Reading reading{graph, read, Budget(limits.bytes)};
  FileParser(reading, graph.scopes.front(), path, *text, 0).parse();
  return graph;
}

}  // namespace ninja
