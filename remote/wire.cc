#include "remote/wire.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace remote::wire {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

void write_pairs(base::Writer& out, const Pairs& pairs) {
  out.number(pairs.size());
  for (const auto& [name, value] : pairs) out.text(name).text(value);
}

void read_pairs(base::Reader& in, Pairs& pairs) {
  pairs.resize(in.count());
  for (auto& [name, value] : pairs) {
    name = in.text();
    value = in.text();
  }
}

}  // namespace

bool send_frame(int socket, std::string_view head, std::string_view body) {
  const uint64_t size = head.size() + body.size();
  std::string frame(reinterpret_cast<const char*>(&size), sizeof size);
  frame.append(head).append(body);
  for (std::string_view rest = frame; !rest.empty();) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(socket, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0) return false;
    rest.remove_prefix(sent);
  }
  return true;
}

bool FrameReader::fill(size_t size) {
  if (end_ - start_ >= size) return true;
  std::memmove(buffer_.data(), buffer_.data() + start_, end_ - start_);
  end_ -= std::exchange(start_, 0);
  buffer_.resize(std::max({buffer_.size(), size, size_t{1} << 16}));
  while (end_ < size) {
    const ssize_t got = TEMP_FAILURE_RETRY(recv(socket_, &buffer_[end_], buffer_.size() - end_, 0));
    if (got <= 0) return false;
    end_ += got;
  }
  return true;
}

std::optional<std::string_view> FrameReader::next() {
  uint64_t size = 0;
  if (!fill(sizeof size)) return std::nullopt;
  std::memcpy(&size, &buffer_[start_], sizeof size);
  start_ += sizeof size;
  if (!fill(size)) return std::nullopt;
  return std::string_view(buffer_).substr(std::exchange(start_, start_ + size), size);
}

void write(base::Writer& out, uint64_t number) { out.number(number); }
void read(base::Reader& in, uint64_t& number) { number = in.number(); }

void write(base::Writer& out, const Handshake& handshake) {
  const RemoteSettings& settings = handshake.settings;
  out.text(settings.cache_url).text(settings.executor_url).text(settings.instance);
  out.text(settings.ca_file).text(settings.certificate_file).text(settings.key_file).text(handshake.scratch);
  write_pairs(out, settings.cache_headers);
  write_pairs(out, settings.executor_headers);
  write_pairs(out, settings.platform);
  out.flag(settings.cache_may_use_certificate);
  out.number(settings.timeout.count());
}

void read(base::Reader& in, Handshake& handshake) {
  RemoteSettings& settings = handshake.settings;
  for (std::string* text :
       {&settings.cache_url, &settings.executor_url, &settings.instance, &settings.ca_file,
        &settings.certificate_file, &settings.key_file, &handshake.scratch}) {
    *text = in.text();
  }
  read_pairs(in, settings.cache_headers);
  read_pairs(in, settings.executor_headers);
  read_pairs(in, settings.platform);
  settings.cache_may_use_certificate = in.flag();
  settings.timeout = std::chrono::milliseconds(in.number());
}

void write(base::Writer& out, const Blob& blob) { out.digest(blob.digest).number(blob.size); }
void read(base::Reader& in, Blob& blob) { blob = {in.digest(), in.number()}; }

void write(base::Writer& out, const RemoteFile& file) {
  write(out, file.blob);
  out.text(file.path).flag(file.executable).text(file.source);
}

void read(base::Reader& in, RemoteFile& file) {
  read(in, file.blob);
  file.path = in.text();
  file.executable = in.flag();
  file.source = in.text();
}

void write(base::Writer& out, const RemoteEntry& entry) {
  write(out, entry.files);
  out.text(entry.note);
}

void read(base::Reader& in, RemoteEntry& entry) {
  read(in, entry.files);
  entry.note = in.text();
}

void write(base::Writer& out, const RemoteCommand& command) {
  out.texts(command.arguments).texts(command.environment);
  out.texts(command.output_files).texts(command.output_folders);
  out.number(command.timeout.count());
}

void read(base::Reader& in, RemoteCommand& command) {
  for (auto* texts :
       {&command.arguments, &command.environment, &command.output_files, &command.output_folders}) {
    *texts = in.texts();
  }
  command.timeout = std::chrono::milliseconds(in.number());
}

void write(base::Writer& out, const RemoteOutcome& outcome) {
  write(out, outcome.files);
  out.number(outcome.links.size());
  for (const RemoteLink& link : outcome.links) out.text(link.path).text(link.target);
  out.texts(outcome.folders).text(outcome.log);
  out.number(static_cast<uint32_t>(outcome.exit_code)).flag(outcome.timed_out);
}

void read(base::Reader& in, RemoteOutcome& outcome) {
  read(in, outcome.files);
  outcome.links.resize(in.count());
  for (RemoteLink& link : outcome.links) link = {std::string(in.text()), std::string(in.text())};
  outcome.folders = in.texts();
  outcome.log = in.text();
  outcome.exit_code = static_cast<int>(in.number());
  outcome.timed_out = in.flag();
}

void write(base::Writer& out, const RemoteCheck& check) {
  out.text(check.url).flag(check.works).text(check.detail);
}

void read(base::Reader& in, RemoteCheck& check) {
  check = {std::string(in.text()), in.flag(), std::string(in.text())};
}

}  // namespace remote::wire
