#include "rules/script/generators.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/glob.h"
#include "project/flags.h"
#include "project/outputs/stale_outputs.h"
#include "project/script/manifest_checks.h"
#include "rules/analysis.h"
#include "rules/link/link.h"
#include "rules/script/run.h"

namespace rules {
namespace {

engine::Action template_action(const PackageFiles& files, const Text& name, const project::Generation& keys,
                               const std::string& path) {
  if (keys.from.has_value() == keys.defines.has_value() || ((keys.vars || keys.style) && !keys.from)) {
    throw base::Error("PKG0002", fmt::format("'{}' needs either `from` or `defines`", name.value),
                      "`from` copies a template and fills it from `vars`; `defines` writes a header",
                      name.span);
  }
  if (keys.defines) return actions::defines_action(*keys.defines, path);
  if (project::tree_named_by(keys.from->value) == "gen") {
    throw base::Error("PKG0002", "a template cannot be a generated file",
                      "name a file of the package or of a tree", keys.from->span);
  }
  return actions::template_action(PackageFiles::content(files.file(*keys.from)), keys.from->value,
                                  keys.vars.value_or(actions::Values()), keys.style.value_or(""), path);
}

std::string place_of(const base::Span& span) { return fmt::format("{}:{}", span.file, span.line); }

}  // namespace

Generators::Generators(const Target& library, const PackageFiles& files, const Context& context)
    : library_(library), files_(files), context_(context), engine_(context.engine()) {
  for (const project::GenerateTable& table : library.package().manifest.generated) {
    const project::Generation keys = add_up(table.layers, library.owner->layers);
    if (!keys.command.empty()) continue;  // it is among the runs
    // A table that has keys only for other platforms does not exist for this one.
    if (!keys.from && !keys.defines && !keys.vars && !keys.style && keys.checks.empty() &&
        table.layers.size() > 1)
      continue;
    declare({"@gen/" + table.name.value, keys.from.value_or(table.name).span, &table}, {table.name.value});
  }
  for (const project::Write& write : library.owner->script.writes)
    declare({"@gen/" + write.name.value, write.name.span, &write, write.order}, {write.name.value});
  for (const project::Run& run : library.owner->script.runs)
    declare({run.label, run.span, &run, run.order}, run.outputs, run.output_folders);
  bool has_late_files = false;
  for (const Target* named : library.siblings->script_programs) {
    if (named->owner != library.owner) continue;
    const bool is_tool = named->kind == Target::Kind::Tool;
    has_late_files |= !is_tool;
    own_programs_[named] = &generators_.emplace_back(
        (is_tool ? "the tool " : "the program ") + named->name.value, named->name.span, named);
  }
  for (const auto& [name, output] : outputs_) add_node(*output.generator);
  if (!has_late_files) return;
  for (const Target* program : library.siblings->programs)
    selections_.try_emplace(program, read_by(*program));
  for (const Target* each : library.siblings->libraries) refuse_late_sources(*each);
}

void Generators::declare(Generator generator, const std::vector<std::string>& files,
                         const std::vector<std::string>& folders) {
  Generator& added = generators_.emplace_back(std::move(generator));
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
                         .notes = {"the other is declared at " + place_of(other->second.generator->span)}});
    }
    outputs_[name] = {&added, index, index >= files.size()};
  }
}

// Those that a path or a pattern in @gen may mean.
Generators::Selection Generators::matching_any(const Text& pattern) const {
  const std::string inner = files_.parse(pattern).inner;
  Selection found;
  if (const auto* exact = named_by(inner); exact != nullptr && base::below(exact->first, inner))
    return {exact};
  for (const auto& entry : outputs_) {
    const std::string& name = entry.first;
    if (base::below(inner, name) ||
        (entry.second.is_folder ? base::may_match_below(inner, name) : base::path_matches(inner, name)))
      found.push_back(&entry);
  }
  return found;
}

Generators::Selection Generators::matching(const Text& pattern) const {
  Selection found = matching_any(pattern);
  if (found.empty())
    throw base::Error("PKG0002", fmt::format("nothing makes '{}'", pattern.value),
                      "declare it in the `outputs` of a run, or write it with `ctx.write`", pattern.span);
  return found;
}

// The longest name that the text starts with, up to a character that no plain name has.
const Generators::Outputs::value_type* Generators::named_by(std::string_view text) const {
  constexpr size_t longest = 4096;
  for (size_t end = std::min(text.size(), longest); end > 0 && end != std::string_view::npos;
       end = text.find_last_of("/ \t\n,;:=\"'()|&<>", end - 1)) {
    if (const auto found = outputs_.find(text.substr(0, end)); found != outputs_.end()) return &*found;
  }
  return nullptr;
}

engine::NodeId Generators::add_node(Generator& generator) {
  constexpr size_t deepest = 1000;
  if (generator.action) return generator.action->node();
  if (const auto start = std::ranges::find(adding_, &generator); start != adding_.end()) {
    base::Diagnostic cycle{"BLD0011",
                           "generators form a cycle: ", "let one of them do without what the next one makes",
                           generator.span};
    for (auto at = start; at != adding_.end(); ++at) {
      cycle.message += (*at)->label + " -> ";
      cycle.notes.push_back(fmt::format("{} is declared at {}", (*at)->label, place_of((*at)->span)));
    }
    cycle.message += generator.label;
    throw base::Error(cycle);
  }
  if (adding_.size() >= deepest)
    throw base::Error("BLD0011", fmt::format("generators go more than {} deep", deepest), "shorten the chain",
                      generator.span);
  adding_.push_back(&generator);
  if (const auto* const* run = std::get_if<const project::Run*>(&generator.source)) {
    generator.action = add_run_node(generator, **run);
  } else if (const auto* const* target = std::get_if<const Target*>(&generator.source)) {
    generator.action = (*target)->kind == Target::Kind::Tool ? add_tool_node(generator, **target)
                                                             : add_program_node(generator, **target);
  } else {
    generator.action = engine_.defer(add_nodes(answers_for(generator), generator),
                                     [this, &generator] { return add_file(generator); });
  }
  adding_.pop_back();
  return generator.action->node();
}

engine::NodeIds Generators::add_nodes(const Selection& outputs, Generator& reader) {
  engine::NodeIds nodes;
  for (const auto* entry : outputs) {
    nodes.push_back(add_node(*entry->second.generator));
    base::append_new(reader.programs, entry->second.generator->programs);
  }
  return nodes;
}

// A folder gives its files, once it has been made. A link in it gives the file that it leads to.
engine::AssembledTree Generators::files_of(const Selection& outputs) const {
  engine::NodeIds folders;
  for (const auto* entry : outputs) {
    if (entry->second.is_folder) folders.emplace_back(entry->second.generator->action->get());
  }
  engine_.require(folders);

  std::map<std::string, engine::Produced> files;
  for (const auto* entry : outputs) {
    const auto& [name, output] = *entry;
    const engine::Produced made{output.generator->action->get(), output.index};
    if (!output.is_folder) {
      files[name] = made;
      continue;
    }
    if (const auto& build = output.generator->build) {
      for (const auto& [path, file] : build->get().files.files) files[base::join(name, path)] = file;
      continue;
    }
    const std::unique_ptr<engine::SourceTree> folder = engine_.open(engine::ProducedTree{made});
    const auto tree = engine_.tree(made);
    for (const cache::TreeEntry& inner : tree->entries()) {
      const engine::SourceTree::Found found = folder->find(inner.path);
      if (found.type == base::FileType::File)
        files[base::join(name, inner.path)] = {made.action, made.output, found.path};
    }
  }
  return {{files.begin(), files.end()}};
}

Generators::Selection Generators::answers_for(const Generator& generator) const {
  const auto* const* table = std::get_if<const project::GenerateTable*>(&generator.source);
  Selection answers;
  if (table == nullptr) return answers;
  for (const auto& [macro, check] : open_checks(add_up((*table)->layers, library_.owner->layers)))
    answers.push_back(&*outputs_.find(project::answer_name((*table)->name.value, macro)));
  return answers;
}

project::Generation Generators::with_answers(const Generator& generator,
                                             const project::GenerateTable& table) const {
  project::Generation keys = add_up(table.layers, library_.owner->layers);
  if (keys.checks.empty()) return keys;
  const Selection answers = answers_for(generator);
  engine::NodeIds runs;
  for (const auto* answer : answers) runs.emplace_back(answer->second.generator->action->get());
  engine_.require(runs);
  actions::Values answered;
  auto answer = answers.begin();
  for (const auto& [macro, check] : open_checks(keys))
    answered[macro] = project::read_answer(engine_.read({(*answer++)->second.generator->action->get()}));
  std::optional<actions::Values>& values = keys.from ? keys.vars : keys.defines;
  (values ? *values : values.emplace()).merge(answered);
  return keys;
}

engine::ActionId Generators::add_file(const Generator& generator) const {
  const std::string path = files_.gen().path + generator.label.substr(std::string_view("@gen").size());
  engine::Action action;
  if (const auto* const* table = std::get_if<const project::GenerateTable*>(&generator.source)) {
    action = template_action(files_, (*table)->name, with_answers(generator, **table), path);
  } else {
    action = actions::write_action(std::get<const project::Write*>(generator.source)->text, path);
  }
  action.name = "generate " + path;
  action.label = generator.label;
  return context_.registry.add(std::move(action), {.declared = generator.span});
}

Generators::Selection Generators::read_by(const Generator& generator, const project::Run& run) const {
  Selection named;
  for (const std::string& text : generated_names_in(run, files_)) {
    if (const auto* output = named_by(text)) named.push_back(output);
  }
  // Its command may well say where it writes.
  std::erase_if(named, [&](const auto* output) { return output->second.generator == &generator; });
  std::vector<project::RunWord> words = run.inputs;
  if (run.input) words.emplace_back(*run.input);
  for (const project::RunWord& word : words) {
    const auto* text = std::get_if<std::string>(&word);
    if (text != nullptr && project::tree_named_by(*text) == "gen")
      base::append(named, matching({*text, run.span}));
  }
  return named;
}

engine::Future<engine::ActionId> Generators::add_run_node(Generator& generator, const project::Run& run) {
  const Selection named = read_by(generator, run);
  engine::NodeIds after = add_nodes(named, generator);
  if (run.cmake) {
    generator.build = add_scripted_build(
        run, library_, engine_.defer(std::move(after), [this, named] { return with_files(named); }),
        context_);
    return engine_.defer({generator.build->node()}, [&generator] { return generator.build->get().action; });
  }
  Targets programs;
  for (const std::vector<project::RunWord>* words : {&run.inputs, &run.command}) {
    for (const project::RunWord& word : *words) {
      if (const auto* built = std::get_if<project::BuiltProgram>(&word))
        programs.push_back(&context_.targets.target_of(*built));
    }
  }
  for (const Target* program : programs) {
    const auto own = own_programs_.find(program);
    after.push_back(own != own_programs_.end() ? add_node(*own->second)
                                               : context_.analysis.program(*program).node());
    if (own != own_programs_.end()) base::append_new(generator.programs, own->second->programs);
  }

  return engine_.defer(std::move(after), [this, &generator, &run, named, programs] {
    RunNeeds needs{files_of(named).files};
    for (const Target* program : programs) {
      const auto own = own_programs_.find(program);
      needs.programs[program] = own != own_programs_.end()
                                    ? own->second->action->get()
                                    : context_.analysis.program(*program).get().made.action;
    }
    // What it reads of @gen are exact inputs, so it finds nothing there by itself.
    const PackageFiles files = files_.with_open_root("gen", engine::AssembledTree{}, engine_);
    engine::Action action = run_action(run, needs, library_, files, context_);
    const bool has_own_maker = !generator.programs.empty() || publishes(run, library_);
    return context_.registry.add(std::move(action),
                                 {.is_third_party = true,
                                  .declared = run.span,
                                  .maker = has_own_maker ? run_maker(library_.package(), run) : ""});
  });
}

Generators::Selection Generators::read_by(const Target& target) const {
  const Native& native = target.keys;
  const bool is_tool = target.kind == Target::Kind::Tool;
  Selection named;
  for (const Texts* patterns : {&native.sources, &native.archives, &native.data, &native.command}) {
    for (const Text& pattern : *patterns) {
      if (project::tree_named_by(pattern.value) == "gen")
        base::append(named, is_tool ? matching(pattern) : matching_any(pattern));
    }
  }
  const auto in_gen = [](const Text& folder) { return project::tree_named_by(folder.value) == "gen"; };
  bool searches_gen =
      std::ranges::any_of(native.include, in_gen) || std::ranges::any_of(native.private_include, in_gen);
  for (const auto& [flags, reader] : flag_lists(native)) {
    for (const Text& path : tree_paths_in(*flags, reader)) {
      if (!in_gen(path)) continue;
      const auto* output = named_by(files_.parse(path).inner);
      if (output != nullptr) named.push_back(output);
      // A generated header may include others.
      searches_gen |= output == nullptr || reader == actions::FlagsOf::Compile;
    }
  }
  if (searches_gen && is_tool) {
    for (const auto& entry : outputs_) {
      if (entry.second.generator->order <= target.program->order) named.push_back(&entry);
    }
  }
  return named;
}

engine::Future<engine::ActionId> Generators::add_tool_node(Generator& generator, const Target& tool) {
  tools_.push_back(&tool);
  return engine_.defer(add_nodes(selections_[&tool] = read_by(tool), generator), [this, &tool] {
    const Context& context = context_.analysis.context_of(tool);
    const std::string folder = fmt::format("{}/{}/tools", context.objects_folder(), tool.package().name());
    return add_toolchain_link(context.analysis.link_parts({&tool}), {{.output = tool.name.value}, folder},
                              context)
        .action;
  });
}

engine::Future<engine::ActionId> Generators::add_program_node(Generator& generator, const Target& program) {
  generator.programs = {&program};
  Selection named = read_by(program);
  // How it is linked depends on its plugins' sources.
  for (const Target* plugin : program.siblings->programs_of(ProgramKind::Plugin))
    base::append(named, read_by(*plugin));
  return engine_.defer(add_nodes(named, generator),
                       [this, &program] { return context_.analysis.program(program).get().made.action; });
}

void Generators::refuse_late_sources(const Target& library) const {
  for (const Text& pattern : library.keys.sources) {
    if (project::tree_named_by(pattern.value) != "gen") continue;
    for (const auto* entry : matching_any(pattern)) {
      const Targets& programs = entry->second.generator->programs;
      if (programs.empty()) continue;
      throw base::Error(
          "BLD0011",
          fmt::format("'@gen/{}' is made from the program '{}', which comes after the package's libraries",
                      entry->first, programs.front()->name.value),
          "make the generator a `ctx.tool`, or a package under [build-dependencies]", pattern.span);
    }
  }
}

Generators::Selection Generators::early_files() const {
  Selection early;
  for (const auto& entry : outputs_) {
    if (entry.second.generator->programs.empty()) early.push_back(&entry);
  }
  return early;
}

PackageFiles Generators::with_files(const Selection& outputs) const {
  engine::NodeIds nodes;
  for (const auto* entry : outputs) nodes.push_back(entry->second.generator->action->node());
  engine_.require(nodes);
  return files_.with_open_root("gen", files_of(outputs), engine_);
}

PackageFiles Generators::all_files() const { return with_files(early_files()); }

std::optional<PackageFiles> Generators::files_for(const Target& target) const {
  const auto named = selections_.find(&target);
  if (target.kind == Target::Kind::Tool) return with_files(named->second);
  const auto is_late = [](const auto* entry) { return !entry->second.generator->programs.empty(); };
  if (named == selections_.end() || std::ranges::none_of(named->second, is_late)) return std::nullopt;
  Selection all = early_files();
  base::append(all, named->second);
  return with_files(all);
}

void Generators::plan(const Targets& wanted, Plan& plan) const {
  const auto is_wanted = [&](const Target* program) { return std::ranges::count(wanted, program) > 0; };
  Selection planned;
  engine::NodeIds nodes;
  for (const auto& entry : outputs_) {
    if (!std::ranges::all_of(entry.second.generator->programs, is_wanted)) continue;
    planned.push_back(&entry);
    nodes.push_back(entry.second.generator->action->node());
  }
  engine_.require(nodes);
  for (const auto* entry : planned) {
    const auto& [name, output] = *entry;
    const engine::ActionId action = output.generator->action->get();
    plan.goals.push_back(action);
    const auto* const* run = std::get_if<const project::Run*>(&output.generator->source);
    if (run == nullptr) continue;
    plan.makers.insert(run_maker(library_.package(), **run));
    if (!publishes(**run, library_)) continue;
    if (!output.is_folder) {
      plan.artifacts.push_back({.kind = "file",
                                .name = name,
                                .path = base::join(context_.folder, name),
                                .action = action,
                                .package = library_.package().name()});
    }
    // Editors and debuggers look for a generated source in @gen.
    const bool needs_names =
        output.generator->programs.empty() || context_.request.goal == project::Goal::Install;
    if (output.is_folder && !needs_names) continue;
    for (const auto& [path, file] : files_of({entry}).files) {
      plan.install.files["bin/" + path] = base::join(context_.folder, path);
      if (output.generator->programs.empty()) plan.copies[base::join(files_.gen().path, path)] = {file};
    }
  }
}

}  // namespace rules
