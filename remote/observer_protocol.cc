#include "remote/observer_protocol.h"

#include "base/bytes.h"

namespace remote {

std::string ObserverRequest::encode() const {
  base::Writer writer;
  writer.texts(command.arguments)
      .texts(command.environment)
      .text(command.folder)
      .text(command.input)
      .text(command.output);
  writer.number(command.timeout.count()).texts(initial_outputs).texts(folders).number(links.size());
  for (const auto& [path, target] : links) writer.text(path).text(target);
  return writer.bytes();
}

ObserverRequest ObserverRequest::decode(std::string_view bytes) {
  base::Reader reader(bytes);
  const auto text = [&] { return std::string(reader.text()); };
  ObserverRequest request{{.arguments = reader.texts(), .environment = reader.texts(), .folder = text()}};
  request.command.input = text();
  request.command.output = text();
  request.command.timeout = std::chrono::milliseconds(reader.number());
  request.initial_outputs = reader.texts();
  request.folders = reader.texts();
  request.links.resize(reader.count());
  for (auto& link : request.links) link = {text(), text()};
  return request;
}

std::string AccessLog::encode() const {
  base::Writer writer;
  writer.flag(complete).number(accesses.size());
  for (const Access& access : accesses) writer.text(access.path).flag(access.follows).flag(access.lists);
  return writer.bytes();
}

AccessLog AccessLog::decode(std::string_view bytes) {
  base::Reader reader(bytes);
  AccessLog log{reader.flag()};
  log.accesses.resize(reader.count());
  for (Access& access : log.accesses) access = {std::string(reader.text()), reader.flag(), reader.flag()};
  return log;
}

}  // namespace remote
