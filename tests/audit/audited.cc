#include "audited.h"

#include <stdexcept>

#include "link/tools.h"

namespace tenon::test {

Record document_of(Project& project, Words words) {
  words.emplace_back("--json");
  return parse_records("[" + printed(project.tenon(std::move(words))) + "]").at(0);
}

Record item_at(const Record& record, const std::string& list, const std::string& index) {
  const std::string prefix = list + "/" + index + "/";
  Record item;
  for (auto field = record.fields.lower_bound(prefix);
       field != record.fields.end() && field->first.starts_with(prefix); ++field) {
    item.fields.emplace(field->first.substr(prefix.size()), field->second);
  }
  return item;
}

std::vector<Record> items(const Record& record, const std::string& list) {
  std::vector<Record> all;
  for (Record item; !(item = item_at(record, list, std::to_string(all.size()))).fields.empty();) {
    all.push_back(item);
  }
  return all;
}

Record item_with(const Record& record, const std::string& list, const std::string& key,
                 const std::string& ending) {
  for (const Record& item : items(record, list)) {
    if (item[key].ends_with(ending)) return item;
  }
  throw std::runtime_error("none of the " + list + " has a " + key + " that ends in " + ending);
}

Record object_of(const Record& audit, const std::string& source) {
  for (const Record& object : items(audit, "objects")) {
    if (item_at(audit, "files", object["source"])["path"].ends_with(source)) return object;
  }
  throw std::runtime_error("no object was compiled from " + source);
}

Words reads_of(const Record& audit, const std::string& step) {
  const Record made = item_at(audit, "steps", step);
  Words paths;
  for (std::string index; !(index = made["reads/" + std::to_string(paths.size())]).empty();) {
    paths.push_back(item_at(audit, "files", index)["path"]);
  }
  return paths;
}

}  // namespace tenon::test
