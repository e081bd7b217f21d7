// A package's @gen: its templates, and what its script writes and runs, each after those that it names.
// A dynamic node adds each generator's action, since one that reads a generated folder must know its files.
#pragma once

#include <deque>
#include <map>
#include <variant>

#include "rules/context.h"

namespace rules {

// Its nodes point to it, so it stays where it was made.
class Generators {
 public:
  // `files` have their trees open. Throws BLD0011 and BLD0012.
  Generators(const Target& library, const PackageFiles& files, const Context& context);
  Generators(const Generators&) = delete;
  Generators& operator=(const Generators&) = delete;
  ~Generators() = default;

  // For a dynamic node: the package's files with all of @gen. It waits for the generators that make folders.
  PackageFiles all_files() const;

  // The tools that some run uses, and the files that one is built from: of @gen, only what it may name.
  const Targets& tools() const { return tools_; }
  engine::Future<PackageFiles> files_for(const Target& tool) const { return tool_files_.at(&tool); }

 private:
  struct Generator {
    std::string label;
    base::Span span;
    std::variant<const project::GenerateTable*, const project::Write*, const project::Run*, const Program*>
        source;
    size_t order = 0;
    std::optional<engine::Future<engine::ActionId>> action;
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
  const Outputs::value_type* named_by(std::string_view text) const;
  Selection read_by(const Generator& generator, const project::Run& run) const;
  Selection read_by(const Program& tool) const;

  engine::NodeId add_node(Generator& generator);
  engine::NodeIds add_nodes(const Selection& outputs);
  engine::Future<engine::ActionId> add_run_node(const Generator& generator, const project::Run& run);
  engine::Future<engine::ActionId> add_tool_node(const Program& tool);
  engine::ActionId add_file(const Generator& generator) const;
  engine::AssembledTree files_of(const Selection& outputs) const;

  const Target& library_;
  const PackageFiles& files_;
  const Context& context_;
  engine::Engine& engine_;
  std::deque<Generator> generators_;
  Outputs outputs_;
  std::map<const Program*, Generator*> tool_generators_;
  std::vector<const Generator*> adding_;
  Targets tools_;
  std::map<const Target*, engine::Future<PackageFiles>> tool_files_;
};

}  // namespace rules
