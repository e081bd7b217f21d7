// tenon-generate TEMPLATE VARIABLES OUTPUT NAME [STYLE]: fills a template, which messages call NAME.
#include "actions/generate/program/guess.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/helper_main.h"

namespace actions {
namespace {

Variables read_variables(const std::string& path) {
  const std::string table = base::read_file(path).value();
  base::Reader reader(table);
  Variables variables;
  for (uint64_t left = reader.number(); left > 0; --left) {
    Variable& variable = variables[std::string(reader.text())];
    variable = {std::string(reader.text()), std::string(reader.text())};
  }
  return variables;
}

void run(const std::vector<std::string>& arguments) {
  const Template source{
      .path = arguments.at(0), .name = arguments.at(3), .variables = read_variables(arguments.at(1))};
  fill(source, arguments.size() > 4 ? dialect_of(arguments[4]) : guess_dialect(source), arguments[2]);
}

}  // namespace
}  // namespace actions

int main(int argc, char** argv) { return base::helper_main(argc, argv, actions::run); }
