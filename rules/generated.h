// A package's @gen: its templates, and what its script writes and runs, each after those that it names.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "rules/component.h"

namespace rules {

// It must outlive the build, whose tools it holds.
class Generated {
 public:
  // Adds the actions. Tools are built in the context that `for_tools` gives, for this machine.
  // Throws BLD0011 and BLD0012.
  Generated(const Component& library, const Context& context, std::function<const Context&()> for_tools);

  // Those that make folders, whose names are known only when they have run.
  std::vector<engine::ActionId> folder_makers() const;
  // Then: makes it the package's @gen.
  void open();
  // About the keys of its tools.
  const std::vector<base::Diagnostic>& warnings() const { return warnings_; }

 private:
  struct Maker {
    std::string label;
    base::Span span;
    std::variant<const GenerateTable*, const Write*, const Run*, const Program*> source;
    size_t order = 0;
    std::optional<engine::ActionId> action;
  };

  struct Output {
    Maker* maker = nullptr;
    uint32_t index = 0;
    bool is_folder = false;
  };

  using Outputs = std::map<std::string, Output, std::less<>>;
  using Selection = std::vector<const Outputs::value_type*>;

  void declare(Maker maker, const std::vector<std::string>& files,
               const std::vector<std::string>& folders = {});
  Selection matching(const Text& pattern) const;
  const Outputs::value_type* named_by(std::string_view text) const;
  engine::ActionId make(Maker& maker);
  engine::AssembledTree files_of(const Selection& outputs);
  void show(engine::AssembledTree tree);
  engine::ActionId add_file(const Maker& maker);
  engine::ActionId add_run(const Maker& maker, const Run& run);
  engine::ActionId add_tool(const Program& tool);

  const Component& library_;
  const Context& context_;
  std::function<const Context&()> for_tools_;
  Root& gen_;
  std::deque<Maker> makers_;
  Outputs outputs_;
  std::map<const Program*, Maker*> tool_makers_;
  std::vector<const Maker*> making_;
  std::deque<Component> tools_;
  std::vector<base::Diagnostic> warnings_;
};

}  // namespace rules
