#include "rules/link/binding_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "actions/bind/bind.h"
#include "actions/link/faults.h"
#include "rules/analysis.h"
#include "rules/bindings.h"
#include "rules/c/language.h"
#include "rules/link/link.h"

namespace rules {

std::optional<BindingCheck> add_binding_check(const LinkParts& parts, const Context& context) {
  engine::NodeIds lists;
  for (const LinkPart& part : parts) {
    if (part->target.keys.bindings.empty()) continue;
    for (const Module& module : context.analysis.modules(part->target).get()) {
      // One that loads another library by name gets its functions there.
      const std::optional<std::string>& library = module.binding->library;
      const auto links_it = [&](const LinkPart& other) {
        return std::ranges::count(other->target.keys.libs, *library, &Text::value) > 0;
      };
      if (!library || *library == library_name_for(part->target) || std::ranges::any_of(parts, links_it))
        lists.emplace_back(module.action);
    }
  }
  if (lists.empty()) return std::nullopt;
  context.engine().require(lists);
  std::vector<actions::BoundSymbol> symbols;
  for (const engine::NodeId& list : lists)
    base::append(symbols,
                 actions::read_bound_symbols(context.engine().read({std::get<engine::ActionId>(list), 1})));

  const Target& main = parts.back()->target;
  const std::string name =
      fmt::format("bound-by-{}{}", main.package().is_top() ? "" : main.package().name() + ".", main.table());
  const engine::Input uses = add_own_object(fmt::format("{}/@@/{}.o", context.objects_folder(), name),
                                            actions::source_using(symbols), context);
  const actions::LinkLine line{
      .purpose = actions::LinkLine::Purpose::BindingCheck, .output = name, .objects = {uses.path}};
  BindingCheck check{
      add_toolchain_link(parts, {.line = line, .folder = context.folder, .inputs = {uses}}, context).action};
  for (const actions::BoundSymbol& symbol : symbols) check.declared.emplace(symbol.name, symbol.declared);
  return check;
}

std::vector<base::Diagnostic> missing_functions(const std::vector<BindingCheck>& checks,
                                                const Context& context) {
  std::map<std::tuple<std::string, uint32_t, std::string>, base::Span> missing;
  for (const BindingCheck& check : checks) {
    for (const actions::LinkFault& fault :
         actions::read_link_faults(context.engine().result(check.link)->log, context.platform.format)) {
      const auto bound = check.declared.find(fault.name);
      if (fault.kind != actions::LinkFault::Kind::Undefined || bound == check.declared.end()) continue;
      base::Span span = bound->second;
      span.file = context.registry.as_shown(span.file);
      missing[{span.file, span.line, fault.name}] = span;
    }
  }
  std::vector<base::Diagnostic> warnings;
  warnings.reserve(missing.size());
  for (const auto& [key, span] : missing) {
    warnings.push_back({"LNK0001",
                        fmt::format("'{}' is bound, and nothing in the link defines it", std::get<2>(key)),
                        "add its source or its library; --skip-link-check turns this check off",
                        span,
                        {},
                        base::Severity::Warning});
  }
  return warnings;
}

}  // namespace rules
