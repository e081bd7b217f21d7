#include "audit/graph.h"

#include <fmt/core.h>

#include <map>

#include "audit/text.h"
#include "base/json.h"
#include "base/printable.h"
#include "base/url.h"

namespace audit {
namespace {

std::string title_of(const Diagram::Node& node) {
  return node.kind == "package" ? node.label : node.kind + " " + node.label;
}

void draw(const Diagram& diagram, const Diagram::Edge& edge, const std::string& branch,
          const std::string& indent, std::vector<bool>& drawn, std::string& text) {
  const Diagram::Node& node = diagram.nodes[edge.to];
  const bool again = drawn[edge.to];
  drawn[edge.to] = true;
  text += line(fmt::format("{}{}{}{}{}", branch, title_of(node), node.detail.empty() ? "" : " " + node.detail,
                           edge.kind.empty() ? "" : " [" + edge.kind + "]",
                           again && !node.needs.empty() ? " (*)" : ""));
  for (size_t i = 0; !again && i < node.needs.size(); ++i) {
    const bool is_last = i + 1 == node.needs.size();
    draw(diagram, node.needs[i], indent + (is_last ? "└── " : "├── "), indent + (is_last ? "    " : "│   "),
         drawn, text);
  }
}

// JSON's escapes for quotes and backslashes are DOT's too, and make the text UTF-8. Graphviz reads entities.
std::string dot_string(const std::string& text) {
  return base::json_string(
      base::replace_all(base::replace_all(base::printable(text), "\t", "\\x09"), "&", "&amp;"));
}

}  // namespace

Diagram diagram_of(const project::Packages& packages) {
  std::map<const project::Package*, size_t> numbers;
  for (const project::Package& package : packages.all) {
    if (package.manifest.has_package) numbers.emplace(&package, numbers.size());
  }
  Diagram diagram;
  for (const project::Package* member : packages.chosen) diagram.tops.push_back(numbers.at(member));
  for (const project::Package& package : packages.all) {
    if (!package.manifest.has_package) continue;
    std::vector<std::string> words;
    if (const std::string& version = package.manifest.component.version; !version.empty())
      words.push_back(version);
    if (const project::Source* source = package.named) {
      const std::string place =
          package.is_fetched() ? base::without_credentials(source->location().value) : package.shown;
      words.push_back(
          fmt::format("({}{})", place,
                      source->revision.empty() ? "" : fmt::format(", {} {}", source->pin, source->revision)));
    }
    if (package.is_member && !package.is_top()) words.push_back("(" + package.shown + ")");
    if (!package.features.empty()) words.push_back("with " + base::join_words(package.features, ", "));
    Diagram::Node& node = diagram.nodes.emplace_back("package", package.name(), base::join_words(words, " "));
    for (const project::Edge& edge : package.dependencies)
      node.needs.push_back({numbers.at(edge.package), edge.declared->is_public ? "public" : ""});
    for (const project::Edge& edge : package.dev_dependencies)
      node.needs.push_back({numbers.at(edge.package), "dev"});
    for (const project::Edge& edge : package.build_dependencies)
      node.needs.push_back({numbers.at(edge.package), "build"});
  }
  return diagram;
}

Diagram diagram_of(const engine::Graph& graph, const std::vector<engine::ActionId>& goals) {
  Diagram diagram;
  std::map<engine::ActionId, size_t> numbers;
  std::vector<engine::ActionId> found;
  const auto number_of = [&](engine::ActionId id) {
    const auto [place, added] = numbers.try_emplace(id, found.size());
    if (added) found.push_back(id);
    return place->second;
  };
  for (const engine::ActionId goal : goals) number_of(goal);
  std::vector<bool> is_top(found.size(), true);
  while (diagram.nodes.size() < found.size()) {
    const engine::Action& action = graph.action(found[diagram.nodes.size()]);
    Diagram::Node& node = diagram.nodes.emplace_back(std::string(action.kind), action.label);
    for (const engine::ActionId producer : producers_of(action)) {
      const size_t needed = node.needs.emplace_back(number_of(producer)).to;
      if (needed < is_top.size()) is_top[needed] = false;
    }
  }
  for (size_t i = 0; i < is_top.size(); ++i) {
    if (is_top[i]) diagram.tops.push_back(i);
  }
  return diagram;
}

std::string write_tree(const Diagram& diagram) {
  std::string text;
  std::vector<bool> drawn(diagram.nodes.size());
  for (const size_t top : diagram.tops) draw(diagram, {top}, "", "", drawn, text);
  return text;
}

std::string write_dot(const Diagram& diagram) {
  std::string text = "digraph tenon {\n  rankdir=LR;\n  node [shape=box];\n";
  for (size_t i = 0; i < diagram.nodes.size(); ++i) {
    const Diagram::Node& node = diagram.nodes[i];
    text += fmt::format("  n{} [label={}];\n", i,
                        dot_string(title_of(node) + (node.detail.empty() ? "" : " " + node.detail)));
    for (const Diagram::Edge& edge : node.needs)
      text += fmt::format("  n{} -> n{}{};\n", i, edge.to,
                          edge.kind == "dev" || edge.kind == "build" ? " [style=dashed]"
                          : edge.kind == "public"                    ? " [style=bold]"
                                                                     : "");
  }
  return text + "}\n";
}

std::string write_json(const Diagram& diagram) {
  std::vector<base::JsonObject> nodes;
  std::vector<base::JsonObject> edges;
  for (const Diagram::Node& node : diagram.nodes) {
    for (const Diagram::Edge& edge : node.needs)
      edges.emplace_back().number("from", nodes.size()).number("to", edge.to).text("kind", edge.kind);
    nodes.emplace_back().text("kind", node.kind).text("label", node.label).text("detail", node.detail);
  }
  return base::JsonObject()
             .text("type", "graph")
             .number("version", 1)
             .objects("nodes", nodes)
             .objects("edges", edges)
             .str() +
         "\n";
}

}  // namespace audit
