// A package's @gen: its templates, and what its script writes and runs, each after those that it names.
// A dynamic node adds each generator's action, since one that reads a generated folder must know its files.
//
// What is made from a program of the package itself is *late*. The package's compiles come before it, so only
// a program, a test or a run that names a late file gets that file.
#pragma once

#include <deque>
#include <map>
#include <variant>

#include "rules/context.h"
#include "rules/foreign/scripted.h"

namespace rules {

// Its nodes point to it, so it stays where it was made.
class Generators {
 public:
  // `files` have their trees open. Throws BLD0011 and BLD0012.
  Generators(const Target& library, const PackageFiles& files, const Context& context);
  Generators(const Generators&) = delete;
  Generators& operator=(const Generators&) = delete;
  ~Generators() = default;

  // For a dynamic node: the package's files with all of @gen that is not late. It waits for the generators
  // that make folders.
  PackageFiles all_files() const;

  // The tools that some run uses.
  const Targets& tools() const { return tools_; }
  // For a dynamic node. Of @gen, a tool gets only what it may name, and a program also the late files that it
  // names. Nullopt if that is no different from `all_files`.
  std::optional<PackageFiles> files_for(const Target& target) const;

  // For a dynamic node: has the plan make a member's @gen, and the late files whose programs it has.
  void plan(const Targets& wanted, Plan& plan) const;

 private:
  struct Generator {
    std::string label;
    base::Span span;
    std::variant<const project::GenerateTable*, const project::Write*, const project::Run*, const Target*>
        source;
    size_t order = 0;
    std::optional<engine::Future<engine::ActionId>> action;
    Targets programs;  // of this package, that it is made from
    std::optional<engine::Future<ScriptedBuild>> build;
  };

  struct Output {
    Generator* generator = nullptr;
    uint32_t index = 0;
    bool is_folder = false;
  };

  using Outputs = std::map<std::string, Output, std::less<>>;
  using Selection = std::vector<const Outputs::value_type*>;

  void declare(Generator generator, const std::vector<std::string>& files,
               const std::vector<std::string>& folders = {});
  Selection matching(const Text& pattern) const;
  Selection matching_any(const Text& pattern) const;
  const Outputs::value_type* named_by(std::string_view text) const;
  Selection read_by(const Generator& generator, const project::Run& run) const;
  Selection read_by(const Target& target) const;
  Selection early_files() const;
  void refuse_late_sources(const Target& library) const;

  engine::NodeId add_node(Generator& generator);
  engine::NodeIds add_nodes(const Selection& outputs, Generator& reader);
  engine::Future<engine::ActionId> add_run_node(Generator& generator, const project::Run& run);
  engine::Future<engine::ActionId> add_tool_node(Generator& generator, const Target& tool);
  engine::Future<engine::ActionId> add_program_node(Generator& generator, const Target& program);
  // The results of the `checks` of a [generate] table, and its keys with those among the values.
  Selection answers_for(const Generator& generator) const;
  project::Generation with_answers(const Generator& generator, const project::GenerateTable& table) const;
  engine::ActionId add_file(const Generator& generator) const;
  PackageFiles with_files(const Selection& outputs) const;
  engine::AssembledTree files_of(const Selection& outputs) const;

  const Target& library_;
  const PackageFiles& files_;
  const Context& context_;
  engine::Engine& engine_;
  std::deque<Generator> generators_;
  Outputs outputs_;
  std::map<const Target*, Generator*> own_programs_;  // and tools
  std::vector<const Generator*> adding_;
  Targets tools_;
  std::map<const Target*, Selection> selections_;  // for `files_for`
};

}  // namespace rules
