#include "actions/bind/bind.h"

#include <fmt/core.h>

#include "actions/helper.h"
#include "actions/kinds.h"
#include "actions/paths.h"

namespace actions {

engine::Action bind_action(const BindRequest& request, engine::ViewSpec mounts) {
  Words arguments{"--libclang", base::join(toolchain_folder, "lib/libclang.so.13"),
                  "--header",   as_argument(request.header),
                  "--module",   request.module,
                  "--lang",     request.language,
                  "--library",  request.library,
                  "--output",   output_path("module"),
                  "--symbols",  output_path("symbols")};
  for (const auto& [path, shown] : request.shown)
    arguments.insert(arguments.end(), {"--shown", fmt::format("{}/={}/", path, shown)});
  arguments.insert(arguments.end(),
                   {"--", "--no-default-config", fmt::format("--sysroot={}", toolchain_folder)});
  base::append(arguments, request.flags);
  engine::Action action =
      helper_action({.name = "tenon-bind", .version = 2, .has_loader = true}, arguments, std::move(mounts));
  action.kind = kind("bind");
  action.reads = {request.header};
  action.outputs = {{"module"}, {"symbols"}};
  return action;
}

std::vector<BoundSymbol> read_bound_symbols(std::string_view list) {
  std::vector<BoundSymbol> symbols;
  while (!list.empty()) {
    const Words fields = base::split(base::pop_line(list), "\t");
    if (fields.size() != 4) continue;  // a name with a tab or a line break
    const auto number = [&](size_t i) {
      return static_cast<uint32_t>(std::strtoul(fields[i].c_str(), nullptr, 10));
    };
    symbols.push_back(
        {fields[0], {fields[1], number(2), number(3), static_cast<uint32_t>(fields[0].size())}});
  }
  return symbols;
}

std::string source_using(const std::vector<BoundSymbol>& symbols) {
  std::string text = "#define QUOTE(x) #x\n#define SYMBOL(prefix, name) __asm__(QUOTE(prefix) name)\n";
  std::string uses;
  for (size_t i = 0; i < symbols.size(); ++i) {
    std::string spelt;
    for (const unsigned char c : symbols[i].name) spelt += fmt::format("\\{:03o}", c);
    text += fmt::format("void s{}(void) SYMBOL(__USER_LABEL_PREFIX__, \"{}\");\n", i, spelt);
    uses += fmt::format("  sink = s{};\n", i);
  }
  return text +
         "static void (*volatile sink)(void);\n__attribute__((constructor)) static void use(void) {\n" +
         uses + "}\n";
}

}  // namespace actions
