// tenon-bind --libclang PATH --header PATH --module NAME --lang L --library NAME --output FILE
//            --symbols FILE [--shown PREFIX=REPLACEMENT]... -- CLANG_FLAGS...
// Writes a C header as a module of another language, and lists the symbols that the module needs.
#include <algorithm>
#include <map>

#include "actions/bind/program/literals.h"
#include "actions/bind/program/reader.h"
#include "actions/bind/program/writer.h"
#include "base/file.h"
#include "base/helper_main.h"

namespace actions {
namespace {

constexpr std::string_view single_options[] = {"--libclang", "--header", "--module", "--lang",
                                               "--library",  "--output", "--symbols"};

struct Options {
  std::map<std::string, std::string, std::less<>> values;
  std::vector<std::pair<std::string, std::string>> shown;
  std::vector<std::string> flags;
};

[[noreturn]] void wrong_usage(const std::string& message) { throw base::Error("CLI0001", message); }

Options parse_options(const std::vector<std::string>& arguments) {
  Options options;
  for (size_t i = 0; i < arguments.size(); i += 2) {
    const std::string& option = arguments[i];
    if (option == "--") {
      options.flags.assign(arguments.begin() + i + 1, arguments.end());
      break;
    }
    if (option != "--shown" && std::ranges::count(single_options, option) == 0) {
      wrong_usage("unknown option '" + option + "'");
    }
    if (i + 1 == arguments.size()) wrong_usage(option + " needs a value");
    const std::string& value = arguments[i + 1];
    if (option != "--shown") {
      options.values[option] = value;
    } else if (const size_t equals = value.find('='); equals != std::string::npos) {
      options.shown.emplace_back(value.substr(0, equals), value.substr(equals + 1));
    } else {
      wrong_usage("--shown takes PREFIX=REPLACEMENT");
    }
  }
  for (const std::string_view option : single_options) {
    if (!options.values.contains(option)) wrong_usage(std::string(option) + " is missing");
  }
  return options;
}

void generate(const std::vector<std::string>& arguments) {
  const Options options = parse_options(arguments);
  const auto& values = options.values;
  const Request request{values.at("--header"), values.at("--module"), values.at("--library"), options.shown};
  const BindingLanguage* language = find_binding_language(values.at("--lang"));
  if (language == nullptr)
    wrong_usage("there are no bindings for the language '" + values.at("--lang") + "'");
  if (one_line(request.library) != request.library) wrong_usage("the library's name is not printable text");

  const std::optional<std::string> text = base::read_file(request.header);
  if (!text) throw base::Error("BLD0005", "cannot read the header '" + request.header + "'");
  load_libclang(values.at("--libclang"));
  const Binding binding =
      write_binding(read_header({request.header, *text, options.flags}), *language, request);
  base::write_file(values.at("--output"), binding.text);
  base::write_file(values.at("--symbols"), binding.symbols);
}

}  // namespace
}  // namespace actions

int main(int argc, char** argv) { return base::helper_main(argc, argv, actions::generate); }
