#include "actions/precompile/precompiler.h"

#include <fmt/core.h>

#include "actions/compile/precompile.h"
#include "actions/foreign/paths.h"
#include "actions/helper.h"
#include "actions/kinds.h"
#include "actions/paths.h"
#include "actions/precompile/include_folders.h"
#include "actions/precompile/scan.h"
#include "actions/toolchain/host_files.h"
#include "actions/toolchain/llvm.h"
#include "base/bytes.h"

namespace actions {
namespace {

using precompile::CommandParts;
using precompile::Index;
using precompile::tiers;

constexpr Helper index_helper{.name = "tenon-index", .version = 1, .has_loader = true};
constexpr std::string_view output_name = "header.pch";
constexpr std::string_view pragmas_name = "precompiled/deprecated.h";

// A precompiled header, with those below it.
struct Chain {
  std::vector<engine::Input> files;      // the lowest first; none if a header could not be made
  std::vector<base::Digest> digests;     // that the files had when the last was made
  std::vector<engine::ActionId> failed;  // the actions that gave no header, of this one and below
};

struct MadeIndex {
  engine::ActionId action{};
  std::unique_ptr<const Index> index;  // null if none could be made
};

std::string short_hash(const Words& words) {
  return base::Digest::of(base::Writer().texts(words).bytes()).hex().substr(0, 16);
}

std::string include_lines(const Words& headers) {
  std::string text;
  for (const std::string& header : headers) text += fmt::format("#include <{}>\n", header);
  return text;
}

// How a command that is like this compile names one of Tenon's own paths.
std::string named_by(const engine::Action& compile, const std::string& path) {
  return compile.policy.has_fixed_paths ? in_sandbox(path) : path;
}

// clang stores absolute paths. With these flags it stores those in out/ from there, and names them as a plain
// compile does.
Words path_flags(const engine::Action& compile, bool precompiles) {
  if (compile.policy.has_fixed_paths) return {};
  if (!precompiles)
    return {"-Xclang", "-isysroot", "-Xclang", std::string(out_folder),
            fmt::format("-ffile-prefix-map={}/=", precompiled_root)};
  return {"-Xclang",   "-relocatable-pch", "-Xclang",
          "-isysroot", "-Xclang",          base::join(precompiled_root, out_folder)};
}

// The engine has checked the headers behind it, by their content.
Words flags_to_load(const std::string& path) {
  return {"-include-pch", path, "-Xclang", "-fno-validate-pch"};
}

// The toolchain, as the compile sees it.
engine::ViewSpec toolchain_mounts(const engine::Action& compile) {
  engine::ViewSpec mounts = HostFiles::loader();
  base::append(mounts, HostFiles::huge_page_settings());
  std::ranges::copy_if(*compile.view, std::back_inserter(mounts),
                       [](const engine::ViewMount& mount) { return mount.path == toolchain_folder; });
  return mounts;
}

class Precompiler : public engine::InputDiscovery {
 public:
  explicit Precompiler(Registry& registry) : registry_(registry), engine_(registry.engine()) {}

  std::string_view identity() const override { return identity_; }

  engine::Discovery discover(const engine::Action& compile, sandbox::View& view) const override {
    engine::Discovery found = find_headers(compile, view);
    shorten_include_path(compile, view, sources_, found);
    return found;
  }

 private:
  engine::Discovery find_headers(const engine::Action& compile, sandbox::View& view) const {
    const std::optional<CommandParts> parts = precompile::take_apart(compile.arguments);
    if (!parts) return {};
    const Words& command = parts->for_standard_headers;
    const auto& [indexer, index] = wait_for(index_for(compile, command));
    if (!index) return {.consulted_actions = {indexer}};
    precompile::Choice choice = scan_unit(compile, *parts, *index, view, sources_);
    engine::Discovery found{.consulted = std::move(choice.looked_at), .is_repeatable = choice.is_repeatable};

    const Chain& tier = choice.tier ? wait_for(tier_for(compile, command, *choice.tier)) : no_chain_;
    const Chain& leading =
        choice.leading_headers.empty()
            ? no_chain_
            : wait_for(leading_for(compile, parts->for_other_headers, choice.leading_headers, tier));
    const Chain& chain = leading.files.empty() ? tier : leading;
    base::append(found.consulted_actions, tier.failed);
    base::append(found.consulted_actions, leading.failed);
    if (chain.files.empty()) return found;
    if (digests_of(chain.files) != chain.digests) {
      found.is_repeatable = false;
      return found;
    }
    found.arguments = leading.files.empty() ? parts->after_standard_headers : parts->after_other_headers;
    base::append(found.arguments, flags_to_load(named_by(compile, chain.files.back().path)));
    base::append(found.arguments, path_flags(compile, false));
    found.inputs = chain.files;
    // A precompiled header forgets these pragmas, which libc++ has from C++20 on. A unit that draws their
    // warning is then compiled plainly.
    std::string pragmas;
    for (const std::string_view name : index->deprecated_macros())
      pragmas += fmt::format(
          "#if defined {0} && __cplusplus >= 202002L\n#pragma clang deprecated({0})\n#endif\n", name);
    found.inputs.push_back({base::join(inputs_folder, pragmas_name), engine::Literal{std::move(pragmas)}});
    base::append(found.arguments, Words{"-include", named_by(compile, found.inputs.back().path)});
    // A message about a line of a precompiled header would tell another way to that header.
    found.checks.emplace_back([](const engine::DiscoveredRun& run, const auto& /*consulted*/) {
      return !base::contains(run.log, "<stdin>") && !base::contains(run.log, precompiled_root) &&
             !base::contains(run.log, pragmas_name);
    });
    found.comparison_arguments = {"-g0"};  // only debug data may differ
    found.difference = {
        "AUD0006",
        fmt::format("'{}' gives other code or other warnings with precompiled headers than without",
                    compile.label),
        "set `precompile = false` in the profile. If the unit compiles only with them, it lacks an #include"};
    return found;
  }

  template <class T>
  using Futures = std::map<std::string, engine::Future<T>>;

  template <class T>
  const T& wait_for(const engine::Future<T>& future) const {
    engine_.require({future.node()});
    return future.get();
  }

  template <class T, class Make>
  engine::Future<T> memoised(Futures<T>& futures, const std::string& name, Make make) const {
    const std::lock_guard lock(mutex_);
    const auto known = futures.find(name);
    return known != futures.end() ? known->second
                                  : futures.emplace(name, engine_.defer({}, std::move(make))).first->second;
  }

  size_t number_of(const engine::ViewSpec& view, const std::string& hash) const {
    const std::lock_guard lock(mutex_);
    std::map<const engine::ViewSpec*, size_t>& views = views_[hash];
    return views.try_emplace(&view, views.size()).first->second;
  }

  std::vector<base::Digest> digests_of(const std::vector<engine::Input>& files) const {
    std::vector<base::Digest> digests;
    digests.reserve(files.size());
    for (const engine::Input& file : files)
      digests.push_back(engine_.graph().output(std::get<engine::Produced>(file.content)).digest);
    return digests;
  }

  engine::Future<MadeIndex> index_for(const engine::Action& compile, const Words& command) const {
    const std::string name = "index " + short_hash(command);
    return memoised(indexes_, name, [this, &compile, command, name] {
      engine::Action action = helper_action(index_helper, command, toolchain_mounts(compile));
      action.name = name;
      action.kind = kind("index");
      action.label = "the standard headers";
      action.environment = compile.environment;
      action.salt = compile.salt;
      action.outputs = {{.name = "index", .is_optional = true}};
      action.policy = {.shareable = false,
                       .may_fail = true,
                       .is_compiler = true,
                       .has_fixed_paths = compile.policy.has_fixed_paths,
                       .reads_no_view = true,
                       .is_for_discovery = true};
      const engine::ActionId id = registry_.add(std::move(action), {.is_third_party = true});
      // Nearly every unit needs the first tier, and a second processor would otherwise wait.
      if (!engine_.graph().result(id)) engine_.request(tier_for(compile, command, 0).node());
      std::string bytes = engine_.read({id});
      return MadeIndex{id, bytes.empty() ? nullptr : std::make_unique<const Index>(std::move(bytes))};
    });
  }

  engine::Action header_action(const engine::Action& compile, Words command, const Words& headers,
                               const Chain& below, const std::string& folder,
                               std::shared_ptr<const engine::ViewSpec> view) const {
    const std::string source = base::join(inputs_folder, "precompiled/headers");
    engine::Action action{.kind = kind("preamble"),
                          .label = "<" + headers.back() + ">",
                          .arguments = std::move(command),
                          .environment = compile.environment,
                          .folder = folder,
                          .input = base::relative_to(folder, source),
                          .inputs = below.files,
                          .view = std::move(view),

                          .outputs = {{.name = std::string(output_name), .is_optional = true}}};
    action.inputs.push_back({source, engine::Literal{include_lines(headers)}});
    action.salt = compile.salt;
    action.policy = {.shareable = false,
                     .may_fail = true,
                     .is_compiler = true,
                     .has_fixed_paths = compile.policy.has_fixed_paths,
                     .is_for_discovery = true};
    Words& words = action.arguments;

    if (!below.files.empty()) {
      const std::string& path = below.files.back().path;
      base::append(words, flags_to_load(compile.policy.has_fixed_paths ? in_sandbox(path)
                                                                       : base::join(out_folder, path)));
    }
    base::append(words, path_flags(compile, true));
    base::append(words, Words{"-Xclang", "-fno-pch-timestamp",
                              "-resource-dir=" + named_by(compile, clang_resource_folder()), "-x",
                              "c++-header", "-c", "-", "-o", named_by(compile, output_path(output_name))});
    return action;
  }

  // For a dynamic node. A header that draws a warning is left to each unit.
  Chain chain_of(engine::ActionId made, const Chain& below, std::string_view name) const {
    const std::shared_ptr<const engine::Result> result = engine_.result(made);
    Chain chain = below;
    if (result->outputs.front().size == 0 || !result->log.empty()) {
      chain.failed.push_back(made);
      return {.failed = chain.failed};
    }
    chain.files.push_back(
        {fmt::format("{}/precompiled/{}.pch", inputs_folder, name), engine::Produced{made}});
    chain.digests.push_back(result->outputs.front().digest);
    return chain;
  }

  engine::Future<Chain> tier_for(const engine::Action& compile, const Words& command, size_t tier) const {
    const std::string name = fmt::format("preamble {} {}", short_hash(command), tiers[tier]);
    return memoised(tiers_, name, [this, &compile, command, tier, name] {
      const Chain* below = &no_chain_;
      for (size_t lower = tier; lower-- > 0 && below == &no_chain_;) {
        if (index_for(compile, command).get().index->included_by(tier)[lower])
          below = &tier_for(compile, command, lower).get();
      }
      engine::ViewSpec mounts = toolchain_mounts(compile);
      mounts.push_back({std::string(inputs_folder), engine::InputFolder{}});
      mounts.push_back(precompiler_link());
      engine::Action action = header_action(compile, command, {std::string(tiers[tier])}, *below, "",
                                            std::make_shared<const engine::ViewSpec>(std::move(mounts)));
      // -fpch-instantiate-templates would save 8%, but it changes the order of a unit's functions.

      action.name = name;
      return chain_of(registry_.add(std::move(action), {.is_third_party = true}), *below, tiers[tier]);
    });
  }

  // It sees what the compile sees. The units of a target have one view, and so one action.
  engine::Future<Chain> leading_for(const engine::Action& compile, const Words& command, const Words& headers,
                                    const Chain& below) const {
    Words all = command;
    base::append(all, headers);
    all.push_back(compile.folder);
    for (const auto* inputs : {&below.files, &compile.inputs}) {
      for (const engine::Input& input : *inputs) all.push_back(input.path);
    }
    const std::string name =
        fmt::format("preamble {} {}", short_hash(all), number_of(*compile.view, short_hash(all)));
    return memoised(leading_, name, [this, &compile, &below, command, headers, name] {
      engine::Action action = header_action(compile, command, headers, below, compile.folder, compile.view);
      action.name = name;

      base::append(action.inputs, compile.inputs);
      return chain_of(registry_.add(std::move(action), {.is_third_party = true}), below, "leading");
    });
  }

  Registry& registry_;
  engine::Engine& engine_;

  std::string identity_ =
      fmt::format("precompiled headers 2, index {}, {}", index_helper.version, include_path_identity);
  Chain no_chain_;
  mutable precompile::SourceCache sources_;
  mutable std::mutex mutex_;
  mutable Futures<MadeIndex> indexes_;
  mutable Futures<Chain> tiers_;
  mutable Futures<Chain> leading_;
  mutable std::map<std::string, std::map<const engine::ViewSpec*, size_t>> views_;
};

}  // namespace

engine::ViewMount precompiler_link() { return {base::join(out_folder, out_folder), engine::Link{"."}}; }

std::unique_ptr<const engine::InputDiscovery> make_precompiler(Registry& registry) {
  return std::make_unique<const Precompiler>(registry);
}

}  // namespace actions
