#include "sandbox/travel/journey.h"

#include "base/bytes.h"

namespace sandbox {

std::string Journey::encode() const {
  base::Writer writer;
  writer.texts(command.arguments)
      .texts(command.environment)
      .text(command.folder)
      .text(command.input)
      .text(command.output);
  writer.number(command.timeout.count()).texts(seeds).texts(folders).number(links.size());
  for (const auto& [path, target] : links) writer.text(path).text(target);
  return writer.bytes();
}

Journey Journey::decode(std::string_view bytes) {
  base::Reader reader(bytes);
  const auto text = [&] { return std::string(reader.text()); };
  Journey journey{{.arguments = reader.texts(), .environment = reader.texts(), .folder = text()}};
  journey.command.input = text();
  journey.command.output = text();
  journey.command.timeout = std::chrono::milliseconds(reader.number());
  journey.seeds = reader.texts();
  journey.folders = reader.texts();
  journey.links.resize(reader.count());
  for (auto& link : journey.links) link = {text(), text()};
  return journey;
}

std::string LogBook::encode() const {
  base::Writer writer;
  writer.flag(complete).number(sights.size());
  for (const Sight& sight : sights) writer.text(sight.path).flag(sight.follows).flag(sight.lists);
  return writer.bytes();
}

LogBook LogBook::decode(std::string_view bytes) {
  base::Reader reader(bytes);
  LogBook book{reader.flag()};
  book.sights.resize(reader.count());
  for (Sight& sight : book.sights) sight = {std::string(reader.text()), reader.flag(), reader.flag()};
  return book;
}

}  // namespace sandbox
