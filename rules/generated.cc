#include "rules/generated.h"

#include <fmt/core.h>

#include "base/glob.h"
#include "rules/flags.h"
#include "rules/link/link.h"
#include "rules/link/prebuilt.h"
#include "rules/manifest/keys.h"
#include "rules/script/run.h"
#include "rules/search_folders.h"
#include "rules/units.h"

namespace rules {
namespace {

engine::Action template_action(const PackageFiles& files, const Text& name, const Generation& keys,
                               const std::string& path) {
  if (keys.from.has_value() == keys.defines.has_value() || ((keys.vars || keys.style) && !keys.from)) {
    throw base::Error("PKG0002", fmt::format("'{}' needs either `from` or `defines`", name.value),
                      "`from` copies a template and fills it from `vars`; `defines` writes a header",
                      name.span);
  }
  if (keys.defines) return actions::defines_action(*keys.defines, path);
  if (tree_named_by(keys.from->value) == "gen") {
    throw base::Error("PKG0002", "a template cannot be a generated file",
                      "name a file of the package or of a tree", keys.from->span);
  }
  return actions::template_action(PackageFiles::content(files.file(*keys.from)), keys.from->value,
                                  keys.vars.value_or(actions::Values()), keys.style.value_or(""), path);
}

std::string place_of(const base::Span& span) { return fmt::format("{}:{}", span.file, span.line); }

}  // namespace

Generated::Generated(const Component& library, const Context& context,
                     std::function<const Context&()> for_tools)
    : library_(library),
      context_(context),
      for_tools_(std::move(for_tools)),
      gen_(library.files->roots().at("gen")) {
  for (const GenerateTable& table : library.package().manifest.generated) {
    const Generation keys = for_target(table.layers, context.target);
    // One that has keys only for other targets does not exist for this one.
    if (!keys.from && !keys.defines && !keys.vars && !keys.style && table.layers.size() > 1) continue;
    declare({"@gen/" + table.name.value, keys.from.value_or(table.name).span, &table}, {table.name.value});
  }
  for (const Write& write : library.script.writes)
    declare({"@gen/" + write.name.value, write.name.span, &write, write.order}, {write.name.value});
  for (const Run& run : library.script.runs)
    declare({run.label, run.span, &run, run.order}, run.outputs, run.output_folders);
  for (const Program& tool : library.script.tools)
    tool_makers_[&tool] = &makers_.emplace_back("the tool " + tool.name.value, tool.name.span, &tool);
  for (const auto& [name, output] : outputs_) make(*output.maker);
}

void Generated::declare(Maker maker, const std::vector<std::string>& files,
                        const std::vector<std::string>& folders) {
  Maker& added = makers_.emplace_back(std::move(maker));
  for (uint32_t index = 0; index < files.size() + folders.size(); ++index) {
    const std::string& name = index < files.size() ? files[index] : folders[index - files.size()];
    auto other = outputs_.lower_bound(name + "/");
    if (other != outputs_.end() && !base::below(name, other->first)) other = outputs_.end();
    for (std::string_view above = name; other == outputs_.end() && !above.empty();
         above = base::parent(above))
      other = outputs_.find(above);
    if (other != outputs_.end()) {
      throw base::Error({.code = "BLD0012",
                         .message = other->first == name ? fmt::format("two steps make '@gen/{}'", name)
                                                         : fmt::format("'@gen/{}' collides with '@gen/{}'",
                                                                       name, other->first),
                         .help = "give one of them another name",
                         .span = added.span,
                         .notes = {"the other is declared at " + place_of(other->second.maker->span)}});
    }
    outputs_[name] = {&added, index, index >= files.size()};
  }
}

// Those that a path or a pattern in @gen may mean, which must be some.
Generated::Selection Generated::matching(const Text& pattern) const {
  const std::string inner = library_.files->parse(pattern).inner;
  Selection found;
  if (const auto* exact = named_by(inner); exact != nullptr && base::below(exact->first, inner))
    return {exact};
  for (const auto& entry : outputs_) {
    const std::string& name = entry.first;
    if (base::below(inner, name) ||
        (entry.second.is_folder ? base::may_match_below(inner, name) : base::path_matches(inner, name)))
      found.push_back(&entry);
  }
  if (found.empty())
    throw base::Error("PKG0002", fmt::format("nothing makes '{}'", pattern.value),
                      "declare it in the `outputs` of a run, or write it with `ctx.write`", pattern.span);
  return found;
}

// The longest name that the text starts with, up to a character that no plain name has.
const Generated::Outputs::value_type* Generated::named_by(std::string_view text) const {
  constexpr size_t longest = 4096;
  for (size_t end = std::min(text.size(), longest); end > 0 && end != std::string_view::npos;
       end = text.find_last_of("/ \t\n,;:=\"'()|&<>", end - 1)) {
    if (const auto found = outputs_.find(text.substr(0, end)); found != outputs_.end()) return &*found;
  }
  return nullptr;
}

engine::ActionId Generated::make(Maker& maker) {
  constexpr size_t deepest = 1000;
  if (maker.action) return *maker.action;
  if (const auto start = std::ranges::find(making_, &maker); start != making_.end()) {
    base::Diagnostic cycle{"BLD0011",
                           "generators form a cycle: ", "let one of them do without what the next one makes",
                           maker.span};
    for (auto at = start; at != making_.end(); ++at) {
      cycle.message += (*at)->label + " -> ";
      cycle.notes.push_back(fmt::format("{} is declared at {}", (*at)->label, place_of((*at)->span)));
    }
    cycle.message += maker.label;
    throw base::Error(cycle);
  }
  if (making_.size() >= deepest)
    throw base::Error("BLD0011", fmt::format("generators go more than {} deep", deepest), "shorten the chain",
                      maker.span);
  making_.push_back(&maker);
  const auto* const* run = std::get_if<const Run*>(&maker.source);
  const auto* const* tool = std::get_if<const Program*>(&maker.source);
  maker.action = run != nullptr    ? add_run(maker, **run)
                 : tool != nullptr ? add_tool(**tool)
                                   : add_file(maker);
  making_.pop_back();
  return *maker.action;
}

// A folder gives its files, which takes a round. A link in it gives the file that it leads to.
engine::AssembledTree Generated::files_of(const Selection& outputs) {
  std::map<std::string, engine::Produced> files;
  engine::Engine& engine = context_.engine();
  for (const auto* entry : outputs) {
    const auto& [name, output] = *entry;
    const engine::Produced made{make(*output.maker), output.index};
    if (!output.is_folder) {
      files[name] = made;
      continue;
    }
    engine.require({made.action});
    const std::unique_ptr<engine::SourceTree> folder = engine.open(engine::ProducedTree{made});
    const auto tree = engine.tree(made);
    for (const cache::TreeEntry& inner : tree->entries()) {
      const engine::SourceTree::Found found = folder->find(inner.path);
      if (found.type == base::FileType::File)
        files[base::join(name, inner.path)] = {made.action, made.output, found.path};
    }
  }
  return {{files.begin(), files.end()}};
}

void Generated::show(engine::AssembledTree tree) {
  gen_.source = std::move(tree);
  gen_.tree = context_.engine().open(gen_.source);
}

engine::ActionId Generated::add_file(const Maker& maker) {
  const std::string path = gen_.path + maker.label.substr(std::string_view("@gen").size());
  engine::Action action;
  if (const auto* const* table = std::get_if<const GenerateTable*>(&maker.source)) {
    action =
        template_action(*library_.files, (*table)->name, for_target((*table)->layers, context_.target), path);
  } else {
    action = actions::write_action(std::get<const Write*>(maker.source)->text, path);
  }
  action.name = "generate " + path;
  action.label = maker.label;
  return context_.steps.add(std::move(action), {.verb = "Generating", .declared = maker.span});
}

engine::ActionId Generated::add_run(const Maker& maker, const Run& run) {
  Selection named;
  for (const std::string& text : generated_names_in(run, *library_.files)) {
    if (const auto* output = named_by(text)) named.push_back(output);
  }
  // Its command may well say where it writes.
  std::erase_if(named, [&](const auto* output) { return output->second.maker == &maker; });
  std::vector<RunWord> words = run.inputs;
  if (run.input) words.emplace_back(*run.input);
  for (const RunWord& word : words) {
    const auto* text = std::get_if<std::string>(&word);
    if (text != nullptr && tree_named_by(*text) == "gen") base::append(named, matching({*text, run.span}));
  }
  RunNeeds needs{files_of(named).files};
  base::append(words, run.command);
  for (const RunWord& word : words) {
    if (const auto* const* tool = std::get_if<const Program*>(&word))
      needs.tools[*tool] = {make(*tool_makers_.at(*tool))};
  }
  if (!gen_.tree) show({});
  engine::Action action = run_action(run, needs, library_, context_);
  action.name = "generate " + action.outputs.front().publish;
  return context_.steps.add(std::move(action), {.verb = "Generating", .foreign = true, .declared = run.span});
}

engine::ActionId Generated::add_tool(const Program& tool) {
  const Native& native = tool.layers.at("");
  Selection named;
  for (const Texts* patterns : {&native.sources, &native.archives}) {
    for (const Text& pattern : *patterns) {
      if (tree_named_by(pattern.value) == "gen") base::append(named, matching(pattern));
    }
  }
  const auto in_gen = [](const Text& folder) { return tree_named_by(folder.value) == "gen"; };
  bool searches_gen =
      std::ranges::any_of(native.include, in_gen) || std::ranges::any_of(native.private_include, in_gen);
  for (const auto& [flags, reader] : flag_lists(native)) {
    for (const Text& path : tree_paths_in(*flags, reader)) {
      if (!in_gen(path)) continue;
      const auto* output = named_by(library_.files->parse(path).inner);
      if (output != nullptr) named.push_back(output);
      // A generated header may include others.
      searches_gen |= output == nullptr || reader == actions::FlagsOf::Compile;
    }
  }
  if (searches_gen) {
    for (const auto& entry : outputs_) {
      if (entry.second.maker->order <= tool.order) named.push_back(&entry);
    }
  }
  show(files_of(named));

  const Context& context = for_tools_();
  Component& component = tools_.emplace_back(library_.files, &tool, native);
  component.sees_host = asks_for_host(native);
  ask_pkg_config({&component}, context);
  find_prebuilt(component, context);
  plan_units(component, context);
  base::append(warnings_, check_search_folders(component, context));
  add_compiles(component, context);
  return add_link({&component}, {.output = tool.name.value},
                  fmt::format("{}/{}/tools", context.objects_folder(), library_.package().name()), context);
}

std::vector<engine::ActionId> Generated::folder_makers() const {
  std::vector<engine::ActionId> goals;
  for (const auto& [name, output] : outputs_) {
    if (output.is_folder) goals.push_back(*output.maker->action);
  }
  return goals;
}

void Generated::open() {
  Selection all;
  for (const auto& entry : outputs_) all.push_back(&entry);
  show(files_of(all));
}

}  // namespace rules
