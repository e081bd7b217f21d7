#include "ninja/graph.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/path.h"

namespace ninja {
namespace {

// As Ninja does it, so that two spellings are one node exactly if they are for Ninja. It keeps the `..` of
// "/..", and drops a final slash.
std::string canonical(std::string_view path) {
  std::string clean = path.starts_with('/') ? "/" : "";
  size_t fixed = clean.size();
  for (std::string_view name = base::pop_name(path); !name.empty(); name = base::pop_name(path)) {
    if (name == ".") continue;
    if (name == ".." && clean.size() > fixed) {
      clean.resize(std::max(fixed, base::parent(clean).size()));
      continue;
    }
    if (!clean.empty() && clean.back() != '/') clean += '/';
    clean += name;
    if (name == "..") fixed = clean.size();
  }
  return clean.empty() ? "." : clean;
}

// Not base::shell_line, since a generator may count on exactly Ninja's quotes, as in a response file.
std::string quoted(const std::string& path) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-./";
  if (path.find_first_not_of(plain) == std::string::npos) return path;
  return "'" + base::replace_all(path, "'", "'\\''") + "'";
}

class Expansion {
 public:
  Expansion(const Edge& edge, bool quotes, Budget& budget) : edge_(edge), quotes_(quotes), budget_(budget) {}

  // Unlike what Ninja's manual says, an edge that sets no variable has its file's variables before its
  // rule's.
  std::string value_of(std::string_view name) {
    if (name == "in") return list(edge_.inputs, ' ');
    if (name == "in_newline") return list(edge_.inputs, '\n');
    if (name == "out") return list(edge_.outputs, ' ');
    const auto of_rule = edge_.rule->variables.find(name);
    if (of_rule == edge_.rule->variables.end() || edge_.scope->variables.contains(name))
      return std::string(edge_.scope->variable(name));
    if (std::ranges::count(expanding_, name) > 0) {
      throw base::Error("BLD0014",
                        fmt::format("`{}` of the rule '{}' is made of itself", name, edge_.rule->name),
                        "break the cycle among the rule's variables", edge_.span);
    }
    expanding_.push_back(name);
    std::string value =
        of_rule->second.expand([&](std::string_view inner) { return value_of(inner); }, budget_, edge_.span);
    expanding_.pop_back();
    return value;
  }

 private:
  std::string list(const Nodes& nodes, char separator) const {
    std::string text;
    for (const Node* node : nodes) {
      if (!text.empty()) text += separator;
      text += quotes_ ? quoted(node->path) : node->path;
    }
    return text;
  }

  const Edge& edge_;
  bool quotes_;
  Budget& budget_;
  std::vector<std::string_view> expanding_;
};

}  // namespace

std::string_view Scope::variable(std::string_view name) const {
  for (const Scope* scope = this; scope != nullptr; scope = scope->parent) {
    if (const auto found = scope->variables.find(name); found != scope->variables.end()) return found->second;
  }
  return {};
}

const Rule* Scope::rule(std::string_view name) const {
  for (const Scope* scope = this; scope != nullptr; scope = scope->parent) {
    if (const auto found = scope->rules.find(name); found != scope->rules.end()) return &found->second;
  }
  return nullptr;
}

Nodes Edge::all_inputs() const {
  Nodes all = inputs;
  base::append(all, implicit_inputs);
  base::append(all, order_only_inputs);
  return all;
}

void set_producer(Node& node, Edge& edge, const base::Span& span) {
  if (node.producer != nullptr)
    throw base::Error("BLD0014", fmt::format("two edges make '{}'", node.path),
                      "let only one of them name it as an output", span);
  node.producer = &edge;
}

Graph::Graph(const Limits& limits) : limits(limits) {
  scopes.emplace_back().rules["phony"] = {"phony"};
  pools["console"] = {"console", 1};
}

Node* Graph::find(std::string_view path) const {
  const auto found = by_path_.find(canonical(path));
  return found == by_path_.end() ? nullptr : found->second;
}

Node& Graph::add(std::string_view path) {
  std::string clean = canonical(path);
  if (const auto found = by_path_.find(clean); found != by_path_.end()) return *found->second;
  Node& node = nodes_.emplace_back(Node{std::move(clean)});
  by_path_.emplace(node.path, &node);
  return node;
}

Nodes Graph::default_goals() const {
  if (!defaults.empty()) return defaults;
  Nodes goals;
  for (const Edge& edge : edges) {
    for (const Nodes* outputs : {&edge.outputs, &edge.implicit_outputs})
      std::ranges::copy_if(*outputs, std::back_inserter(goals),
                           [](const Node* node) { return !node->is_input; });
  }
  return goals;
}

std::string Graph::variable(const Edge& edge, std::string_view name) const {
  Budget budget(limits.value_bytes);
  return variable(edge, name, budget);
}

std::string Graph::variable(const Edge& edge, std::string_view name, Budget& budget) {
  const bool is_path = name == "depfile" || name == "dyndep" || name == "rspfile";
  return Expansion(edge, !is_path, budget).value_of(name);
}

}  // namespace ninja
