#include "engine/remote_runner.h"

#include <set>

#include "base/installation.h"
#include "base/path.h"
#include "base/url.h"
#include "remote/observer_protocol.h"

namespace engine {
namespace {

using base::FileType;
using sandbox::Mount;
using sandbox::Node;

std::string output_path(std::string_view name) { return base::join(sandbox::output_folder, name); }

// The paths below `folder` that the action spells, in its words or in its response files.
std::set<std::string> named_below(const std::string& folder, const Action& action) {
  std::set<std::string> named;
  const auto scan = [&](std::string_view text) {
    for (size_t at = 0; (at = text.find(folder + "/", at)) != std::string_view::npos;) {
      text.remove_prefix(at + folder.size() + 1);
      at = std::min(text.find_first_of("\"' \n"), text.size());
      if (const auto path = base::RelativePath::parse(text.substr(0, at)); path && !path->str().empty())
        named.insert(path->str());
    }
  };
  for (const std::string& word : action.arguments) scan(word);
  for (const std::string& word : action.environment) scan(word);
  for (const Input& input : action.inputs) {
    if (const auto* literal = std::get_if<Literal>(&input.content)) scan(literal->text);
  }
  return named;
}

// Nullopt if one of the paths cannot be followed in the view.
std::optional<sandbox::Observation> replay(const remote::AccessLog& log, sandbox::View& view) {
  std::set<const Node*> looked_at;
  std::set<const Node*> listed;
  for (const remote::Access& access : log.accesses) {
    std::vector<const Node*> seen;
    const sandbox::Walk walk = view.walk(access.path, access.follows, seen);
    if (walk.node->is_outside_work_folder() || (walk.node->is_opaque() && base::contains(walk.rest, "..")))
      return std::nullopt;
    for (const Node* node : seen) {
      if (node->role == Node::Role::Mounted) looked_at.insert(node);
    }
    if (access.lists && walk.error == 0 && walk.node->role == Node::Role::Mounted) listed.insert(walk.node);
  }
  if (!log.complete) return std::nullopt;
  return sandbox::Observation{.looked_at = {looked_at.begin(), looked_at.end()},
                              .listed = {listed.begin(), listed.end()},
                              .complete = true};
}

}  // namespace

RemoteRunner::RemoteRunner(const remote::RemoteSettings& servers, remote::Client& client, RemoteCache& cache,
                           cache::Store& store)
    : remote_(client), cache_(cache), store_(store), builder_(store) {
  base::Writer executor;
  executor.text(base::without_credentials(servers.executor_url));
  for (const auto& [name, value] : servers.platform) executor.text(name).text(value);
  platform_ = "executor " + base::Digest::of(executor.bytes()).hex();
}

// What ran with an executor's libc is not what would have run with ours.
std::string RemoteRunner::identity(const Action& action) {
  return action.policy.remote_execution == RemoteExecution::WithAnyLibc ? platform_ : "";
}

void RemoteRunner::control(sandbox::Control order) {
  if (order == sandbox::Control::Kill) remote_.interrupt();
}

std::string RemoteRunner::refusal(const Action& action, PreparedView& prepared) {
  if (action.policy.remote_execution != RemoteExecution::WithAnyLibc && prepared.view().shows_machine())
    return "it needs files of this machine";
  if (action.policy.remote_execution == RemoteExecution::Never || !action.policy.cacheable)
    return "this kind of step always does";
  if (!action.salt.empty()) return "it is for this machine's processor";
  prepared.layout();  // which puts assembled trees on disk
  return prepared.input_root(builder_).refusal;
}

remote::RemoteFile RemoteRunner::file_of(std::string path, std::string_view bytes, bool executable) {
  const base::Digest digest = store_.put_blob(bytes);
  return {std::move(path), {digest, bytes.size()}, executable, store_.blob_path(digest)};
}

// A sealed tree is too large to send whole. Its programs find their libraries in its lib/.
void RemoteRunner::add_sealed(const Action& action, sandbox::View& view, remote::RemoteCommand& command,
                              std::vector<std::pair<std::string, std::string>>& links) {
  for (const ViewMount& declared : *action.view) {
    const auto* sealed = std::get_if<SealedTree>(&declared.source);
    if (sealed == nullptr || declared.path.starts_with('/')) continue;
    if (action.arguments.front().ends_with(declared.path)) {
      const std::vector<remote::RemoteFile> program{
          file_of(declared.path, base::read_file(sealed->source).value_or(""), true)};
      command.inputs.push_back(std::make_shared<const std::vector<remote::RemoteFile>>(program));
      continue;
    }
    std::set<std::string> parts = named_below(declared.path, action);
    for (const std::string& library : sealed->libraries) parts.insert(library);
    const Mount& mount = *view.find(declared.path)->mount;
    std::vector<std::string> left(parts.begin(), parts.end());
    while (!left.empty()) {
      const std::string part = std::move(left.back());
      left.pop_back();
      bool covered = false;
      for (std::string_view above = base::parent(part); !above.empty(); above = base::parent(above))
        covered |= parts.contains(std::string(above));
      if (covered) continue;
      const remote::InputRoot& input_root = builder_.pack_sealed(mount, sealed->identity, part);
      command.inputs.push_back(input_root.files);
      for (const auto& link : input_root.links) {
        links.push_back(link);
        const auto target = base::RelativePath::parse(
            base::join(base::parent(*base::below(declared.path, link.first)), link.second));
        if (target && parts.insert(target->str()).second) left.push_back(target->str());
      }
    }
  }
}

std::optional<OutputFile> RemoteRunner::output_of(const Output& output,
                                                  const remote::RemoteOutcome& outcome) {
  const std::string path = output_path(output.name);
  if (!output.is_folder) {
    const auto file = std::ranges::find(outcome.files, path, &remote::RemoteFile::path);
    if (file == outcome.files.end() && output.is_report) return OutputFile{store_.put_blob("")};
    if (file == outcome.files.end() || !store_.has_blob(file->blob.digest)) return std::nullopt;
    return OutputFile{file->blob.digest, output.executable || file->executable, file->blob.size};
  }
  std::vector<cache::TreeEntry> entries;
  const auto add = [&](const std::string& whole, cache::TreeEntry entry) {
    entry.path = base::below(path, whole).value_or("");
    if (!entry.path.empty()) entries.push_back(std::move(entry));
  };
  for (const remote::RemoteFile& file : outcome.files)
    add(file.path, {"", FileType::File, file.executable, file.blob.size, file.blob.digest});
  for (const remote::RemoteLink& link : outcome.links)
    add(link.path, {.type = FileType::Link, .target = link.target});
  for (const std::string& folder : outcome.folders) add(folder, {.type = FileType::Folder});
  const auto tree = cache_.check_out(entries);
  return tree ? std::optional(OutputFile{tree->digest()}) : std::nullopt;
}

std::optional<Execution> RemoteRunner::run(const KeyedAction& keyed) {
  const auto began = std::chrono::steady_clock::now();
  const Action& action = keyed.action;
  PreparedView& prepared = *keyed.view;
  sandbox::View& view = prepared.view();
  const remote::InputRoot& input_root = prepared.input_root(builder_);
  std::vector<std::string> arguments = action.arguments;
  base::append(arguments, keyed.more_arguments);
  std::vector<std::string> environment = action.environment;
  base::append(environment, keyed.more_environment);
  remote::ObserverRequest request{{std::move(arguments), std::move(environment), action.folder,
                                   action.policy.timeout, false, action.input, action.output},
                                  input_root.links,
                                  {},
                                  input_root.folders};
  request.folders.insert(request.folders.end(), {output_path(""), std::string(sandbox::temp_folder)});
  remote::RemoteCommand command{.arguments = {std::string(remote::observer_path)},
                                .inputs = {input_root.files},
                                .output_files = {std::string(remote::access_log_path)},
                                .timeout = action.policy.timeout};
  add_sealed(action, view, command, request.links);
  for (const Output& output : action.outputs) {
    (output.is_folder ? command.output_folders : command.output_files).push_back(output_path(output.name));
    if (action.policy.prepares_folders)
      request.folders.push_back(output_path(output.is_folder ? output.name : base::parent(output.name)));
  }
  std::vector<remote::RemoteFile> own;
  for (const ResolvedInput& input : keyed.inputs) {
    std::string path = input.input->path;
    if (const auto initial = base::below(sandbox::output_folder, path))
      path = base::join(remote::initial_outputs_folder, request.initial_outputs.emplace_back(*initial));
    if (const auto* literal = std::get_if<Literal>(&input.input->content)) {
      own.push_back(file_of(path, literal->text, input.executable));
    } else {
      own.push_back(
          {path, {input.digest, base::stamp_of(input.source.c_str()).size}, input.executable, input.source});
    }
  }
  const std::string observer =
      base::real_path(base::join(base::libexec_folder(), "tenon-observe")).value_or("");
  const base::FileState& program = view.snapshot().look(observer);
  own.push_back(
      {command.arguments.front(), {view.snapshot().digest(program), program.stamp.size}, true, observer});
  own.push_back(file_of(std::string(remote::observer_request_path), request.encode()));
  command.inputs.push_back(std::make_shared<const std::vector<remote::RemoteFile>>(std::move(own)));

  const std::optional<remote::RemoteOutcome> outcome = remote_.execute(command);
  if (!outcome || outcome->exit_code != 0 || outcome->timed_out) return std::nullopt;
  std::vector<remote::Blob> blobs;
  blobs.reserve(outcome->files.size());
  for (const remote::RemoteFile& file : outcome->files) blobs.push_back(file.blob);
  cache_.fetch(blobs);
  Execution execution{.result = {.log = outcome->log}};
  for (const Output& output : action.outputs) {
    const std::optional<OutputFile> file = output_of(output, *outcome);
    if (!file) return std::nullopt;
    execution.result.outputs.push_back(*file);
    execution.wrote_report |= output.is_report && file->size > 0;
  }
  std::optional<sandbox::Observation> observed;
  if (const auto log = std::ranges::find(outcome->files, remote::access_log_path, &remote::RemoteFile::path);
      log != outcome->files.end()) {
    try {
      observed = replay(remote::AccessLog::decode(store_.read_blob(log->blob.digest).value_or("")), view);
    } catch (const base::Malformed&) {
      // Then all that was sent counts as read.
    }
  }
  execution.observation = observed ? std::move(*observed) : observe_work_folder(view);
  // The key will be taken from the view, which must still be what was sent.
  execution.observation.checkouts = input_root.file_states;
  execution.took = std::chrono::ceil<std::chrono::microseconds>(std::chrono::steady_clock::now() - began);
  return execution;
}

}  // namespace engine
