#include "remote/program/entries.h"

#include <set>

#include "remote/program/messages.h"

namespace remote {
namespace {

constexpr size_t largest_inline_note = 512 << 10;

struct WrappedKey {
  explicit WrappedKey(const base::Digest& key) {
    reapi::Command words;
    words.add_arguments("tenon-entry-1");
    words.add_arguments(key.hex());
    command = Upload::of_bytes(words.SerializeAsString());
    reapi::Action message;
    set_digest(message.mutable_command_digest(), command.blob);
    set_digest(message.mutable_input_root_digest(), root.blob);
    action = Upload::of_bytes(message.SerializeAsString());
  }

  Upload root = Upload::of_bytes("");
  Upload command;
  Upload action;
};

bool has_plain_paths(const std::vector<RemoteFile>& files) {
  std::set<std::string_view> seen;
  for (const RemoteFile& file : files) {
    if (!is_plain_path(file.path) || !seen.insert(file.path).second) return false;
  }
  return true;
}

}  // namespace

std::optional<RemoteEntry> get_entry(Server& server, const base::Digest& key) {
  const std::optional<std::string> bytes = server.get_result(Use::Read, WrappedKey(key).action.blob);
  if (!bytes) return std::nullopt;
  const auto result = parse<reapi::ActionResult>(*bytes, "result");
  RemoteEntry entry{.note = result.stdout_raw()};
  for (const reapi::OutputFile& file : result.output_files())
    entry.files.push_back({file.path(), blob_of(file.digest()), file.is_executable()});
  // The note comes last, so a result that was cut short between two fields has none.
  const bool has_note = result.has_stdout_digest() || !entry.note.empty();
  if (!has_note || result.exit_code() != 0 || !has_plain_paths(entry.files)) throw malformed("result");
  if (result.has_stdout_digest()) {
    const Blob note = blob_of(result.stdout_digest());
    if (entry.note.empty()) entry.note = server.read_blob(Use::Read, note);
    if (base::Digest::of(entry.note) != note.digest) throw malformed("result");
  }
  return entry;
}

void put_entry(Server& server, const base::Digest& key, const RemoteEntry& entry) {
  if (!has_plain_paths(entry.files)) return;
  const WrappedKey wrapped(key);
  std::vector<Upload> contents{Upload::of_bytes(entry.note)};
  reapi::ActionResult result;
  set_digest(result.mutable_stdout_digest(), contents[0].blob);
  if (entry.note.size() <= largest_inline_note) result.set_stdout_raw(entry.note);
  for (const RemoteFile& file : entry.files) {
    reapi::OutputFile* output = result.add_output_files();
    output->set_path(file.path);
    set_digest(output->mutable_digest(), file.blob);
    output->set_is_executable(file.executable);
    contents.push_back(Upload::of_file(file));
  }
  std::vector<const Upload*> uploads{&wrapped.root, &wrapped.command, &wrapped.action};
  for (const Upload& content : contents) uploads.push_back(&content);
  server.send(Use::Write, uploads);
  server.put_result(wrapped.action.blob, result.SerializeAsString());
}

}  // namespace remote
