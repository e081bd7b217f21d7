#include "audit/symbol_answer.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/kinds.h"
#include "actions/link/faults.h"
#include "actions/link/map.h"
#include "audit/questions.h"
#include "audit/text.h"
#include "base/path.h"
#include "base/text.h"

namespace audit {
namespace {

using Presence = SymbolAnswer::Presence;
using State = Symbol::State;

constexpr std::string_view never_compiled = "never-compiled";
constexpr std::string_view may_be_dissolved =
    "the link dropped its own copy, but the optimiser may have dissolved it in linked code that uses it";

std::string without_anonymous_namespaces(std::string_view symbol) {
  return base::replace_all(actions::demangled(symbol), "(anonymous namespace)::", "");
}

// Functions in classes and namespaces count only if none of that very name is in the output.
std::vector<const Symbol*> symbols_called(const Audit& audit, const std::string& name) {
  const std::string identifier = actions::identifier_of(name);
  const bool is_mangled = name.starts_with("_Z");
  const std::string spelt = without_anonymous_namespaces(name);
  const bool is_spelt_out =
      std::ranges::all_of(identifier, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }) &&
      !base::contains(spelt, "operator") && !base::contains(spelt, "std::") &&
      !base::contains(spelt, " for ");
  std::vector<const Symbol*> found;
  std::vector<const Symbol*> scoped;
  const std::string plain = "::" + spelt.substr(0, spelt.find('('));
  for (const Symbol& symbol : audit.symbols) {
    // This saves demangling nearly all of them.
    if (is_spelt_out && !base::contains(symbol.name, identifier)) continue;
    if (actions::is_called(symbol.name, name)) {
      found.push_back(&symbol);
      continue;
    }
    // gcc's debug data has no mangled name for an internal function.
    const bool may_be_meant =
        !is_mangled || (symbol.state == State::Inlined && !symbol.name.starts_with("_Z"));
    if (may_be_meant && actions::identifier_of(symbol.name) == identifier &&
        base::contains("::" + without_anonymous_namespaces(symbol.name), plain))
      scoped.push_back(&symbol);
  }
  if (std::ranges::none_of(found, [](const Symbol* symbol) { return symbol->state < State::Unknown; }))
    base::append(found, scoped);
  std::ranges::stable_sort(
      found, {}, [&](const Symbol* symbol) { return std::pair(symbol->state, symbol->name != name); });
  return found;
}

std::string callers_of(const Symbol& symbol) {
  std::vector<std::string> names;
  names.reserve(symbol.callers.size());
  for (const std::string& caller : symbol.callers) names.push_back(actions::demangled(caller));
  return base::join_words(names, ", ") +
         (symbol.caller_count > names.size() ? fmt::format(" and {} more", symbol.caller_count - names.size())
                                             : "");
}

class Answers {
 public:
  explicit Answers(const Audit& audit) : audit_(audit) {}

  void add(const Symbol& symbol) {
    const std::string name = actions::demangled(symbol.name);
    base::JsonObject& answer = answers_.emplace_back();
    answer.text("name", name).text("answer", symbol_states[static_cast<size_t>(symbol.state)]);
    answer.flag("imported", symbol.state == State::Imported)
        .text("section", symbol.section)
        .texts("inlinedInto", symbol.callers);
    std::optional<Index> origin;
    std::string place;
    if (symbol.object) {
      const Object& object = audit_.objects[*symbol.object];
      origin = object.origin;
      place = audit_.label(object) + (object.prebuilt ? " (prebuilt)" : "");
      answer.text("object", audit_.label(object))
          .text("sha256", object.digest ? object.digest->hex() : "")
          .flag("prebuilt", object.prebuilt);
    } else if (symbol.file) {
      const File& file = audit_.files[*symbol.file];
      origin = file.origin;
      const bool is_compiled_here =
          file.maker && actions::product_of(audit_.steps[*file.maker].kind) == actions::Product::Object;
      place = is_compiled_here ? audit_.steps[*file.maker].label : base::basename(file.path);
      answer.text("object", place);
    } else if (symbol.need) {
      const Need& need = audit_.needs[*symbol.need];
      if (need.file) origin = audit_.files[*need.file].origin;
      answer.text("library", place = need.name);
    }
    text_ += line(sentence(symbol, name, place));
    if (symbol.state != State::Inlined && symbol.caller_count > 0)
      text_ += line("  and is also inlined into " + callers_of(symbol));
    if (symbol.object && !audit_.objects[*symbol.object].note.empty())
      text_ += line("  " + audit_.objects[*symbol.object].note);
    if (symbol.state == State::Unknown)
      add_reasons(audit_.gaps.empty() ? std::vector{std::string(may_be_dissolved)} : audit_.gaps, answer);
    if (!origin) return;
    add_origin(answer, audit_.origins[*origin]);
    text_ += whence(audit_.origins[*origin]);
  }

  Presence add_absent(const std::string& name) {
    std::vector<std::string> reasons;
    if (std::ranges::count(audit_.untraced, actions::identifier_of(name)) > 0)
      reasons.emplace_back(
          "a source has a static or inline function or a constant of that name, which left no trace: it is "
          "unused, or was dissolved in the code that uses it");
    base::append(reasons, audit_.gaps);
    base::JsonObject& answer = answers_.emplace_back();
    answer.text("name", name)
        .text("answer",
              reasons.empty() ? never_compiled : symbol_states[static_cast<size_t>(State::Unknown)]);
    text_ += line(reasons.empty() ? fmt::format("{} was never compiled for '{}'", name, audit_.path)
                                  : fmt::format("cannot tell whether {} is in '{}'", name, audit_.path));
    add_reasons(reasons, answer);
    std::vector<std::string> known;
    for (const Symbol& symbol : audit_.symbols) {
      if (!symbol.name.starts_with("_Z")) known.push_back(symbol.name);
    }
    if (const std::optional<std::string> meant = base::nearest(name, known))
      text_ += line(fmt::format("  did you mean `{}`?", *meant));
    return reasons.empty() ? Presence::Absent : Presence::Unknown;
  }

  std::string text(bool json) const { return json ? document("audit-symbol", answers_) : text_; }

 private:
  static std::string sentence(const Symbol& symbol, const std::string& name, const std::string& place) {
    const std::string unit = place.empty() ? "" : ", in " + place;
    switch (symbol.state) {
      case State::Linked:
        if (place.empty()) return name + " is linked: it was made by the linker";
        return fmt::format("{} is linked: it is defined in {}{}", name, place,
                           symbol.section.empty() ? "" : ", in the section " + symbol.section);
      case State::Imported:
        return place.empty() ? name + " is looked up at run time"
                             : fmt::format("{} is taken from {} at run time", name, place);
      case State::Inlined:
        return fmt::format("{} is inlined into {}{}", name, callers_of(symbol),
                           place.empty() ? "" : ": it was compiled in " + place);
      case State::Dropped:
        return fmt::format("{} was compiled and dropped: it is defined{}, and the link did not keep it", name,
                           unit.substr(unit.empty() ? 0 : 1));
      case State::Unknown:
        break;
    }
    return fmt::format(
        "cannot tell whether {} is in the output: it was compiled{}, and may be there without its name", name,
        unit.substr(unit.empty() ? 0 : 1));
  }

  void add_reasons(const std::vector<std::string>& reasons, base::JsonObject& answer) {
    answer.texts("reasons", reasons);
    for (const std::string& reason : reasons) text_ += line("  " + reason);
  }

  const Audit& audit_;
  std::vector<base::JsonObject> answers_;
  std::string text_;
};

}  // namespace

SymbolAnswer answer_symbol(const Audit& audit, const std::string& name, bool json) {
  std::vector<const Symbol*> found = symbols_called(audit, name.starts_with("::") ? name.substr(2) : name);
  Answers answers(audit);
  if (found.empty()) {
    const Presence presence = answers.add_absent(name);
    return {presence, answers.text(json)};
  }
  const State best = found.front()->state;
  // The toolchain offers many functions that also come from elsewhere.
  std::erase_if(found, [&](const Symbol* symbol) {
    return symbol->file && best < State::Unknown &&
           audit.origins[audit.files[*symbol->file].origin].kind >= Origin::Kind::Toolchain;
  });
  for (const Symbol* symbol : found) answers.add(*symbol);
  return {best < State::Unknown    ? Presence::Present
          : best == State::Unknown ? Presence::Unknown
                                   : Presence::Absent,
          answers.text(json)};
}

}  // namespace audit
