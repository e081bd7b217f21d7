#include "rules/products.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "actions/archive/archive.h"
#include "actions/link/link.h"
#include "actions/test/test.h"
#include "rules/manifest/keys.h"
#include "rules/units.h"

namespace rules {
namespace {

// They free more work than any compile does.
constexpr uint64_t before_compiles = uint64_t{1} << 32;

std::vector<engine::Input> data_of(const Component& program) {
  std::vector<engine::Input> data;
  base::TextMap<Place> taken;
  for (const Text& pattern : program.native.data) {
    for (const Place& file : program.files->glob(pattern)) {
      const auto [other, added] = taken.emplace(file.inner, file);
      if (added) data.push_back({file.inner, PackageFiles::content(file)});
      if (other->second.root == file.root) continue;
      throw base::Error("PKG0002",
                        fmt::format("'{}' and '{}' would have the same place in the working folder",
                                    other->second.label(), file.label()),
                        "keep one of them", pattern.span);
    }
  }
  return data;
}

}  // namespace

void add_archive(Component& library, const Context& context, bool publish,
                 const std::shared_ptr<const engine::ViewSpec>& view) {
  if (library.objects.empty()) return;
  const std::string& name = library.package().name();
  const std::string path = fmt::format("{}/{}/lib{}.a", context.objects_folder(), name, name);
  engine::Action action = actions::archive_action(context.toolchain, path, library.objects, publish, view);
  action.name = path;
  action.label = base::basename(path);
  action.policy.weight = before_compiles;
  if (publish) action.outputs.front().publish = path;
  library.archive = {path, engine::Produced{context.steps.add(std::move(action), {})}};
}

engine::Input add_link(const Component& program, const std::vector<const Component*>& libraries,
                       const Context& context) {
  actions::LinkInputs inputs{.objects = program.objects, .flags = context.profile.link_flags};
  std::vector<const Component*> parts = libraries;
  parts.push_back(&program);
  for (const Component* part : parts) {
    if (part->archive) inputs.whole_archives.push_back(*part->archive);
    base::append(inputs.flags, values_of(part->native.link_flags));
    inputs.has_cxx |= part->has_cxx();
    inputs.sees_host |= part->sees_host;
  }
  for (const Component* part : parts | std::views::reverse) {
    for (const Text& name : part->native.libs) {
      if (std::ranges::find(inputs.libraries, name.value) == inputs.libraries.end())
        inputs.libraries.push_back(name.value);
    }
  }
  const Text& name = program.program->name;
  if (inputs.objects.empty() && inputs.whole_archives.empty()) {
    throw base::Error("PKG0002", fmt::format("[{}] has no sources", program.table()),
                      "add sources = [\"src/main.c\"]", name.span);
  }

  // Its flags may name a file of its package, such as a linker script.
  engine::ViewSpec mounts = inputs.flags.empty() ? engine::ViewSpec() : sources_seen_by(program, context);
  mounts.push_back({context.objects_folder(), engine::InputFolder{}});
  const std::string response_file =
      fmt::format("{}/{}/{}/link.rsp", context.objects_folder(), program.package().name(), program.table());
  engine::Action action = actions::link_action(context.toolchain, name.value, std::move(inputs),
                                               std::move(mounts), response_file);
  const std::string path =
      base::join(base::join(context.folder, traits_of(program.program->kind).folder), name.value);
  action.name = "link " + path;
  action.label = name.value;
  action.policy.weight = before_compiles;
  action.outputs.front().publish = path;
  return {path, engine::Produced{context.steps.add(std::move(action), {.verb = "Linking"})}};
}

engine::ActionId add_run(const Component& program, const engine::Input& binary, const Context& context) {
  const Native& native = program.native;
  const bool is_bench = program.program->kind == ProgramKind::Bench;
  const double default_timeout = is_bench ? 0 : 600;
  engine::Action action = actions::test_action(
      context.host, {.is_bench = is_bench,
                     .program = binary,
                     .arguments = values_of(native.args),
                     .environment = native.env,
                     .data = data_of(program),
                     .timeout = std::chrono::milliseconds(
                         std::llround(std::ceil(native.timeout.value_or(default_timeout) * 1000))),
                     .confined = native.sandbox.value_or(true)});
  action.name = "run " + binary.path;
  action.label = program.program->name.value;
  return context.steps.add(std::move(action), {.verb = is_bench ? "Running" : ""});
}

}  // namespace rules
