#include "engine/fake_build.h"

#include <algorithm>

#include "engine/runner.h"

namespace tenon::test {

void FakeProject::set_source(const std::string& name, unsigned number) const {
  write_file(root() / "src" / name, std::to_string(number));
}

void FakeProject::lose(unsigned number) const {
  const std::string hex = base::Digest::of(std::to_string(number)).hex();
  std::filesystem::remove(cache() / "blobs" / hex.substr(0, 2) / hex);
}

class FakeBuild::Runner : public engine::Runner {
 public:
  Runner(FakeBuild& build, cache::Store& store) : build_(build), store_(store) {}

  std::string identity(const engine::Action& /*action*/) override { return {}; }
  void control(sandbox::Control /*order*/) override {}

  std::optional<engine::Execution> run(const engine::KeyedAction& keyed) override {
    const std::string& name = keyed.action.name;
    unsigned sum = 0;
    for (const engine::ResolvedInput& input : keyed.inputs) {
      const std::optional<std::string> number = store_.read_blob(input.digest);
      if (!number) throw engine::Lost({std::get<engine::Produced>(input.input->content).action});
      sum += std::stoul(*number);
    }
    const sandbox::Node* source = keyed.view->view().find("src/" + name);
    if (source->type == base::FileType::File) sum += std::stoul(read_file(source->source));

    {
      const std::lock_guard lock(build_.mutex_);
      base::append(build_.more_arguments_, keyed.more_arguments);
    }
    build_.note(name, true);
    const bool succeeds = !build_.while_running || build_.while_running(name);
    build_.note(name, false);

    engine::Execution execution{.observation = {.looked_at = {source}, .complete = true},
                                .peak_memory = build_.peak_memory};
    const std::string output = std::to_string(sum % std::stoul(keyed.action.arguments.at(1)));
    if (succeeds) {
      execution.result.outputs = {{store_.put_blob(output), false, output.size()}};
    } else {
      execution.result.failure = engine::Failure{.exit = {.code = 1}};
    }
    return execution;
  }

 private:
  FakeBuild& build_;
  cache::Store& store_;
};

engine::Options FakeBuild::engine_options(const FakeProject& project, FakeOptions options) {
  std::filesystem::create_directories(project.root() / "src");
  const engine::Folders folders{project.root()};
  return {.cache = {project.cache(), uint64_t{1} << 30},
          .project = folders,
          .outputs = folders,
          .journals = "out/journals",
          .jobs = options.jobs,
          .keep_going = options.keep_going,
          .make_runner = [this](cache::Store& store) { return std::make_unique<Runner>(*this, store); },
          .memory = options.memory};
}

FakeBuild::FakeBuild(const FakeProject& project, FakeOptions options)
    : view_(std::make_shared<const engine::ViewSpec>(engine::ViewSpec{
          {"src", engine::LocalTree{project.root() / "src"}}, {"in", engine::InputFolder{}}})),
      state_(project.root(), project.root() / "out/state", ""),
      engine_(state_, engine_options(project, options), [this](const engine::Event& event) {
        if (on_event) on_event(event);
      }) {}

engine::Action FakeBuild::action(const std::string& name, const std::vector<engine::ActionId>& inputs,
                                 unsigned modulus) const {
  engine::Action made{.name = name,
                      .kind = "fake",
                      .label = name,
                      .arguments = {name, std::to_string(modulus)},
                      .view = view_,
                      .outputs = {{"number"}}};
  for (const engine::ActionId input : inputs)
    made.inputs.push_back({"in/" + std::to_string(made.inputs.size()), engine::Produced{input}});
  return made;
}

bool FakeBuild::build(const engine::NodeIds& goals) {
  const bool good = engine_.build(goals);
  engine_.finish(std::nullopt);
  return good;
}

unsigned FakeBuild::output(engine::ActionId id) { return std::stoul(engine_.read({id})); }

void FakeBuild::note(const std::string& name, bool starts) {
  const std::lock_guard lock(mutex_);
  if (starts) {
    started_.push_back(name);
    running_.insert(name);
    most_at_once_ = std::max(most_at_once_, running_.size());
  } else {
    running_.erase(name);
    ended_.insert(name);
  }
  changed_.notify_all();
}

Words FakeBuild::started() const {
  const std::lock_guard lock(mutex_);
  return started_;
}

Words FakeBuild::more_arguments() const {
  const std::lock_guard lock(mutex_);
  return more_arguments_;
}

Names FakeBuild::ran() const {
  const std::lock_guard lock(mutex_);
  return ended_;
}

size_t FakeBuild::most_at_once() const {
  const std::lock_guard lock(mutex_);
  return most_at_once_;
}

bool FakeBuild::wait_until(const std::function<bool(const Names&, const Names&)>& condition) const {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, std::chrono::minutes(1), [&] { return condition(running_, ended_); });
}

bool FakeBuild::wait_for_end_of(const std::string& name) const {
  return wait_until([&](const Names& /*running*/, const Names& ended) { return ended.contains(name); });
}

}  // namespace tenon::test
