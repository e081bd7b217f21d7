// What comparing commands with Ninja's cannot show: the graph's shape, errors, limits and dyndep files.

#include "ninja/parser.h"

#include <gtest/gtest.h>

#include <map>

#include "ninja/dyndep.h"
#include "support/files.h"

namespace tenon::test {
namespace {

using Files = std::map<std::string, std::string>;

const std::string rule = "rule r\n  command = c\n";

ninja::Graph graph_of(const std::string& text, Files files = {}, const ninja::Limits& limits = {}) {
  files["build.ninja"] = text;
  const auto read = [&](const std::string& path) {
    return files.contains(path) ? std::optional(files.at(path)) : std::nullopt;
  };
  return ninja::parse("build.ninja", read, limits);
}

Words paths(const ninja::Nodes& nodes) {
  Words all;
  for (const ninja::Node* node : nodes) all.push_back(node->path);
  return all;
}

// "FILE:LINE: MESSAGE"
std::string refusal(const std::function<void()>& work) {
  try {
    work();
  } catch (const base::Error& error) {
    const base::Diagnostic& fault = error.diagnostic();
    EXPECT_EQ(fault.code, "BLD0014");
    EXPECT_NE(fault.help, "");
    return (fault.span ? fault.span->file + ":" + std::to_string(fault.span->line) + ": " : "") +
           fault.message;
  }
  return "accepted";
}

TEST(NinjaFile, GivesEachKindOfInputAndOutput) {
  const ninja::Graph graph =
      graph_of("pool p\n  depth = 3\n" + rule + "build o | io: r i ./d/../j | k || l |@ v\n  pool = p\n");
  const ninja::Edge& edge = graph.edges.at(0);
  EXPECT_EQ(paths(edge.outputs), Words{"o"});
  EXPECT_EQ(paths(edge.implicit_outputs), Words{"io"});
  EXPECT_EQ(paths(edge.inputs), (Words{"i", "j"}));
  EXPECT_EQ(paths(edge.implicit_inputs), Words{"k"});
  EXPECT_EQ(paths(edge.order_only_inputs), Words{"l"});
  EXPECT_EQ(paths(edge.validations), Words{"v"});
  EXPECT_EQ(edge.pool->depth, 3U);
  EXPECT_EQ(graph.find(".//io")->producer, &edge);
}

TEST(NinjaFile, WithoutADefaultBuildsWhatNothingUses) {
  const std::string edges = rule + "build a: r\nbuild b: r || a\nbuild c: phony c\n";
  EXPECT_EQ(paths(graph_of(edges).default_goals()), (Words{"b", "c"}));
  EXPECT_EQ(paths(graph_of(edges + "default a\n").default_goals()), Words{"a"});
}

TEST(NinjaFile, QuotesPathsInACommandButNotInAFilesName) {
  const ninja::Graph graph = graph_of(
      "rule r\n  command = c\n  rspfile = $out.rsp\n  rspfile_content = $in_newline\nbuild a$ b: r x it's\n");
  EXPECT_EQ(graph.variable(graph.edges.at(0), "rspfile"), "a b.rsp");
  EXPECT_EQ(graph.variable(graph.edges.at(0), "rspfile_content"), "x\n'it'\\''s'");
}

TEST(NinjaFile, AFaultIsNamedWithItsLine) {
  const std::pair<std::string, std::string> faults[] = {
      {"a = 1 $\n  2\nb = $!\n", "build.ninja:3: this `$` starts no variable"},
      {"a = 1", "build.ninja:1: expected the end of the line"},
      {"rule r\n  command = c\n\n  pool = p\n",
       "build.ninja:4: this line is indented, and belongs to nothing"},
      {"rule r\n  comand = c\n", "build.ninja:1: a rule has no variable `comand`"},
      {"build a: cc\n", "build.ninja:1: there is no rule 'cc'"},
      {rule + "build a: r\nbuild ./a: r\n", "build.ninja:4: two edges make 'a'"},
      {rule + "build $none: r\n", "build.ninja:3: a path is empty"},
      {rule + "build a: r\n  pool = p\n", "build.ninja:3: there is no pool 'p'"},
      {rule + "build a: r\n  dyndep = d\n", "build.ninja:3: the dyndep file 'd' is no input of the edge"},
      {"rule r\n  command = c\n  pool = $pool\nbuild a: r\n",
       "build.ninja:4: `pool` of the rule 'r' is made of itself"},
      {"ninja_required_version = 1.12\n",
       "build.ninja:1: the file needs Ninja 1.12, and Tenon reads what Ninja 1.11 does"},
      {"include absent\n", "build.ninja:1: there is no file 'absent'"},
      {"subninja other\n", "other:2: no edge above names 'a'"},
      {"include build.ninja\n", "build.ninja:1: files are nested more than 64 deep"}};
  for (const auto& fault : faults)
    EXPECT_EQ(refusal([&] { graph_of(fault.first, {{"other", "\ndefault a\n"}}); }), fault.second);
}

TEST(NinjaFile, WhatExpandsWithoutEndIsRefused) {
  constexpr ninja::Limits limits{.bytes = 1 << 20, .value_bytes = 1 << 20};
  std::string doubling = "a = x\n";
  Files chain{{"60", ""}};
  for (int step = 0; step < 60; ++step) {
    doubling += "a = $a$a\n";
    const std::string next = "include " + std::to_string(step + 1) + "\n";
    chain[std::to_string(step)] = next + next;
  }
  EXPECT_TRUE(contains(refusal([&] { graph_of(doubling, {}, limits); }), "more than 1 MiB"));
  EXPECT_TRUE(contains(refusal([&] { graph_of("include 0\n", chain, limits); }), "more than 1 MiB"));

  // It expands to nothing, in 10^12 steps.
  std::string nested = "rule r\n";
  const Words names{"command", "depfile", "deps", "description", "none"};
  for (size_t level = 0; level + 1 < names.size(); ++level) {
    nested += "  " + names[level] + " = ";
    for (int count = 0; count < 1000; ++count) nested += "$" + names[level + 1];
    nested += "\n";
  }
  const ninja::Graph graph = graph_of(nested + "build a: r\n", {}, limits);
  EXPECT_TRUE(contains(refusal([&] { graph.variable(graph.edges.at(0), "command"); }), "more than 1 MiB"));
}

const std::string with_dyndep =
    "rule r\n  command = c\n  dyndep = dd\nbuild a.o: r || dd\nbuild b.o: r || dd\nbuild other: phony\n";
const std::string version = "ninja_dyndep_version = 1\n";

TEST(Dyndep, AddsInputsAndOutputs) {
  ninja::Graph graph = graph_of(with_dyndep);
  load_dyndep(graph, *graph.find("dd"),
              version + "build a.o | a.pcm: dyndep\n  restat = 1\nbuild b.o: dyndep | ./a.pcm\n");
  EXPECT_EQ(paths(graph.edges.at(0).implicit_outputs), Words{"a.pcm"});
  EXPECT_EQ(graph.edges.at(1).implicit_inputs.at(0)->producer, &graph.edges.at(0));
}

TEST(Dyndep, AFaultIsNamedWithItsLine) {
  const std::pair<std::string, std::string> faults[] = {
      {"", "dd:1: this is no dyndep file of version 1"},
      {"ninja_dyndep_version = 1.1\n", "dd:1: this is no dyndep file of version 1"},
      {version + "build a.o: dyndep\n", "build.ninja:5: the dyndep file 'dd' leaves out this edge"},
      {version + "build other: dyndep\n", "dd:2: no edge that reads this file makes 'other'"},
      {version + "build a.o: dyndep\nbuild a.o: dyndep\n", "dd:3: the edge that makes 'a.o' is named twice"},
      {version + "build a.o | b.o: dyndep\n", "dd:2: two edges make 'b.o'"},
      {version + "build a.o: dyndep x\n", "dd:2: expected the end of the line"},
      {version + "build a.o: dyndep\n  pool = p\n", "dd:2: a dyndep file cannot set `pool`"}};
  for (const auto& fault : faults) {
    ninja::Graph graph = graph_of(with_dyndep);
    EXPECT_EQ(refusal([&] { load_dyndep(graph, *graph.find("dd"), fault.first); }), fault.second);
  }
}

}  // namespace
}  // namespace tenon::test
