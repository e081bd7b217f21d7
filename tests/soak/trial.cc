#include "soak/trial.h"

#include <algorithm>
#include <map>
#include <set>
#include <thread>

#include "support/machine.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

unsigned number_in(const char* name, unsigned otherwise) {
  const auto text = variable(name);
  return text ? static_cast<unsigned>(std::stoul(*text)) : otherwise;
}

std::string sandbox_for(const Plan& plan) { return plan.seed % 2 == 0 ? "namespaces" : "landlock"; }

void empty(const Project& project) {
  for (const Path& file : files_below(project.root())) {
    fs::remove(file);
  }
}

void put(const Path& path, const Node& node) {
  fs::create_directories(path.parent_path());
  if (node.is_link) {
    fs::create_symlink(node.content, path);
  } else {
    write_file(path, node.content);
  }
}

Command command_for(Project& project, const Situation& situation) {
  project.set_env("LEVEL", situation.level);
  Words words{"--profile", situation.profile, "--json", "-k", "-j", "2"};
  words.insert(words.end(), situation.options.begin(), situation.options.end());
  Command command = project.command_for("build", words);
  // `use_toolchain` would move to a cache that other builds have filled.
  *std::next(std::ranges::find(command.words, "--toolchain")) = situation.toolchain;
  return command;
}

// Projects differ in where they lie, and in nothing else.
std::string without_place(std::string text, const Project& project) {
  for (const std::string place : {project.cache(), project.root().parent_path()}) {
    for (std::size_t at = 0; (at = text.find(place, at)) != std::string::npos;) {
      text.replace(at, place.size(), "...");
    }
  }
  return text;
}

// What a build said and left, by name. Bytes are kept as hashes, since thousands of these are remembered.
using Ending = std::map<std::string, std::string>;

void add_outputs(const Project& project, const Path& folder, Ending& ending) {
  for (const fs::directory_entry& entry : fs::directory_iterator{project.path(folder)}) {
    const Path path = folder / entry.path().filename();
    if (path.filename().string().starts_with('.')) {
      continue;
    }
    if (entry.is_symlink()) {
      ending[path] = "a link to " + without_place(fs::read_symlink(entry), project);
    } else if (entry.is_directory()) {
      add_outputs(project, path, ending);
    } else {
      const std::string bytes = read_file(entry);
      const bool is_text = path.filename() == "compile_commands.json";
      const bool is_program = (entry.status().permissions() & fs::perms::owner_exec) != fs::perms::none;
      ending[path] =
          (is_program ? "a program with the hash " : "a file with the hash ") +
          std::to_string(std::hash<std::string>{}(is_text ? without_place(bytes, project) : bytes));
    }
  }
}

Ending ending_of(const Project& project, const Result& result) {
  Ending ending{{"the status", std::to_string(result.status)}};
  const Report report{result};
  std::set<std::string> said;
  for (const char* type : {"diagnostic", "artifact"}) {
    for (const Record& record : report.all(type)) {
      said.insert(record["code"] + record["span/file"] + record["span/line"] + record["path"]);
    }
  }
  std::string& messages = ending["what it said"];
  for (const std::string& message : said) {
    messages += without_place(message, project) + "; ";
  }
  if (result.status == 0) {
    add_outputs(project, "out", ending);
  }
  return ending;
}

// An include folder that is empty draws no warning, and one that is absent does.
const Ending& clean_ending(const Situation& situation, const std::string& sandbox, const Words& folders) {
  static std::map<std::size_t, Ending> known;
  std::string description = sandbox + '\0' + situation.profile + '\0' + situation.level;
  for (const auto& [path, node] : situation.files) {
    description += '\0' + path + (node.is_link ? '\1' : '\2') + node.content;
  }
  for (const std::string& option : situation.options) {
    description += option;
  }
  for (const std::string& folder : folders) {
    description += '\0' + folder;
  }
  Ending& ending = known[std::hash<std::string>{}(description)];
  if (ending.empty()) {
    Project project;
    empty(project);
    for (const auto& [path, node] : situation.files) {
      put(project.path(path), node);
    }
    for (const std::string& folder : folders) {
      fs::create_directories(project.path(folder));
    }
    Command command = command_for(project, situation);
    command.words.insert(command.words.end(), {"--sandbox", sandbox});
    ending = ending_of(project, run(command));
  }
  return ending;
}

}  // namespace

std::vector<Plan> plans(unsigned default_steps, const Model& model) {
  constexpr unsigned longest = 200;
  const unsigned steps = number_in("TENON_SOAK_STEPS", default_steps);
  const unsigned trials = std::max(2U, (steps + longest - 1) / longest);
  std::vector<Plan> all;
  all.reserve(trials);
  for (unsigned trial = 0; trial < trials; ++trial) {
    all.push_back({number_in("TENON_SOAK_SEED", 1) + trial, (steps + trials - 1) / trials, &model});
  }
  return all;
}

std::string plan_name(const testing::TestParamInfo<Plan>& info) {
  return sandbox_for(info.param) + std::to_string(info.param.seed);
}

Trial::Trial(const Plan& plan) : plan_{plan}, random_{plan.seed} {
  project_.use_sandbox(sandbox_for(plan));
  empty(project_);
  Choices first;
  for (const Knob& knob : plan.model->knobs) {
    first[knob.name] = knob.options.front();
  }
  choose(first);
}

void Trial::turn_a_knob() {
  Choices next = choices_;
  if (next[breakage] != "none" && one_in(2)) {
    next[breakage] = "none";
  }
  const Knob& breaker = *std::ranges::find(plan_.model->knobs, breakage, &Knob::name);
  while (plan_.model->situation_for(next) == situation_) {
    const Knob& knob = one_in(16) ? breaker : one_of(plan_.model->knobs);
    next[knob.name] = one_of(knob.options);
  }
  choose(next);
}

// Most returns are short, or the trial would never get far from its start.
void Trial::go_back() {
  const std::size_t reach = one_in(8) ? history_.size() : std::min<std::size_t>(history_.size(), 5);
  choose(Choices{history_.at(history_.size() - 1 - below(reach))});
}

void Trial::change() {
  const Choices before = choices_;
  if (!one_in(3)) {
    go_back();
  }
  if (choices_ == before) {
    turn_a_knob();
  }
}

void Trial::choose(const Choices& choices) {
  for (const auto& [knob, option] : choices_) {
    if (choices.at(knob) != option) {
      note(knob + ": " + option + " -> " + choices.at(knob));
    }
  }
  choices_ = choices;
  if (std::ranges::find(history_, choices) == history_.end()) {
    history_.push_back(choices);
  }
  const Situation before = std::exchange(situation_, plan_.model->situation_for(choices));

  // What goes is put aside, so that it can come back under another name as the same file.
  std::map<Node, Path> gone;
  for (const auto& [path, node] : before.files) {
    if (situation_.files.contains(path)) {
      continue;
    }
    const Path aside = project_.path("../aside" + std::to_string(gone.size()));
    fs::rename(project_.path(path), aside);
    gone.emplace(node, aside);
    if (const Path folder = project_.path(path).parent_path(); one_in(2) && fs::is_empty(folder)) {
      fs::remove(folder);
    }
  }
  for (const auto& [path, node] : situation_.files) {
    const auto old = before.files.find(path);
    if (old != before.files.end() && old->second == node) {
      continue;
    }
    if (const auto moved = gone.extract(node); moved && !fs::exists(project_.path(path))) {
      note("  " + path + " comes by a rename");
      fs::create_directories(project_.path(path).parent_path());
      fs::rename(moved.mapped(), project_.path(path));
    } else {
      save(path, node);
    }
  }
}

void Trial::save(const std::string& path, const Node& node) {
  const Path place = project_.path(path);
  const bool over_a_file = !node.is_link && fs::is_regular_file(fs::symlink_status(place));
  const bool in_place = one_in(2) && over_a_file;
  const bool keeps_time = one_in(2) && over_a_file;
  const Path written = in_place ? place : project_.path("../saved");
  const fs::file_time_type time = keeps_time ? fs::last_write_time(place) : fs::file_time_type{};
  put(written, node);
  if (keeps_time) {
    fs::last_write_time(written, time);
  }
  if (!in_place) {
    if (fs::is_directory(fs::symlink_status(place))) {
      fs::remove_all(place);
    }
    fs::create_directories(place.parent_path());
    fs::rename(written, place);
  }
  if (over_a_file) {
    note("  " + path + (in_place ? " is rewritten" : " is replaced") + (keeps_time ? ", with its time" : ""));
  }
}

Command Trial::build_command() { return command_for(project_, situation_); }

void Trial::wait_a_moment() {
  constexpr int parts = 1000;
  std::this_thread::sleep_for(busy_time_ * below(parts) / parts);
}

testing::AssertionResult Trial::is_right(const Result& result) {
  Words folders{"first", "second"};
  std::erase_if(folders, [&](const std::string& folder) { return !project_.has(folder); });
  const Ending& clean = clean_ending(situation_, sandbox_for(plan_), folders);
  if (choices_.at(breakage) == "none" && clean.at("the status") != "0") {
    return failure() << "A clean build fails, though nothing is broken.";
  }
  Ending found = ending_of(project_, result);
  for (const auto& [name, expected] : clean) {
    if (found[name] != expected) {
      return failure() << name << " is '" << found[name] << "', but after a clean build '" << expected
                       << "'\n"
                       << result.text();
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult Trial::builds_right() {
  note("build");
  const auto start = std::chrono::steady_clock::now();
  const Result result = run(build_command());
  if (contains(result.out, R"("outcome":"ran")")) {
    const auto taken = std::chrono::steady_clock::now() - start;
    busy_time_ = busy_time_.count() == 0 ? taken : (busy_time_ + taken) / 2;
  }
  // Only here, since a link into the cache lasts no longer than the next eviction.
  if (const Path tree = project_.path("out/src/app/tree");
      result.status == 0 && choices_.contains("tree") && choices_.at("tree") != "none" && !fs::exists(tree)) {
    return failure() << tree << " leads nowhere.";
  }
  return is_right(result);
}

testing::AssertionResult Trial::failure() const {
  return testing::AssertionFailure() << "\nWith TENON_SOAK_SEED=" << plan_.seed
                                     << " TENON_SOAK_STEPS=" << 2 * plan_.steps << ", after:\n"
                                     << story_;
}

}  // namespace tenon::test
