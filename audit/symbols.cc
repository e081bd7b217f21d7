#include "audit/symbols.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "actions/link/faults.h"
#include "actions/link/inlining.h"
#include "audit/internal_names.h"
#include "audit/name_uses.h"
#include "audit/prebuilt.h"
#include "base/path.h"
#include "rules/link/identifier.h"

namespace audit {
namespace {

using State = Symbol::State;

// Labels and marks that assemblers and compilers make for themselves.
bool is_mark(std::string_view name) {
  return name.empty() || name.starts_with('.') || name.starts_with('$') ||
         name.starts_with("GCC_except_table") || base::contains(name, " ");
}

// Without what a compiler adds to the name of a copy, as in f.part.0 and f.llvm.42.
std::string_view stem_of(std::string_view name) { return name.substr(0, name.find('.')); }

bool is_operator(std::string_view name) {
  return name.starts_with("_Z") && rules::find_identifier(actions::demangled(name), "operator", "");
}

// What the flags of a compile say.
struct Build {
  bool optimises = false;
  bool has_dwarf = false;
  bool is_for_lto = false;
};

Build build_of(const Step& step) {
  Build build;
  bool is_elsewhere = false;
  for (const std::string& word : step.command) {
    if (word.starts_with("-O")) build.optimises = word != "-O0";
    if (word.starts_with("-flto") || word == "-fno-lto") build.is_for_lto = word != "-fno-lto";
    if (word == "-g0" || word == "-ggdb0") {
      build.has_dwarf = false;
    } else if (word == "-g" || word.starts_with("-gdwarf") || word.starts_with("-ggdb") ||
               (word.size() == 3 && word.starts_with("-g") && word != "-gz")) {
      build.has_dwarf = true;
    }
    is_elsewhere |= word.starts_with("-gsplit-dwarf") || word == "-gcodeview";
  }
  build.has_dwarf &= !is_elsewhere;
  return build;
}

class Lister {
 public:
  Lister(LinkedCode linked, Objects& objects, Audit& audit)
      : linked_(std::move(linked)),
        objects_(objects),
        audit_(audit),
        inlining_(actions::read_inlining(linked_.debug_data)),
        hides_inlining_(audit.objects.size()),
        is_optimised_(audit.objects.size()) {}

  void list() && {
    for (Symbol& symbol : linked_.symbols) {
      if (!is_mark(symbol.name)) add(std::move(symbol));
    }
    if (!linked_.is_known) gaps_["Tenon cannot read the linker's map"];
    for (Index i = 0; i < audit_.objects.size(); ++i) judge(i);
    for (Index i = 0; i < audit_.objects.size(); ++i) add_defined(i);
    doubt_dropped_statics();
    if (needs_sources_ || !bitcode_definers_.empty()) scan_sources();
    attribute_lto_code();
    if (inlining_) add_inlined();
    const std::vector<bool> is_loaded = sources_of_loaded_libraries();
    for (Symbol& symbol : audit_.symbols) {
      if (symbol.state != State::Dropped) continue;
      const std::optional<Index> source = audit_.objects[*symbol.object].source;
      if (may_be_hidden(symbol) || (source && is_loaded[*source])) symbol.state = State::Unknown;
    }
    doubt_dissolved();
    std::ranges::copy_if(internal_names_, std::back_inserter(audit_.untraced),
                         [&](const std::string& name) { return with_stem(name).empty(); });
    for (const auto& [reason, names] : gaps_) {
      audit_.gaps.push_back(
          names.empty() ? reason
                        : fmt::format("{}: {}{}", reason, names.front(),
                                      names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : ""));
    }
  }

 private:
  void add(Symbol symbol) {
    by_stem_[std::string(stem_of(symbol.name))].push_back(audit_.symbols.size());
    audit_.symbols.push_back(std::move(symbol));
  }

  std::span<const Index> with_stem(std::string_view name) const {
    const auto found = by_stem_.find(stem_of(name));
    return found == by_stem_.end() ? std::span<const Index>() : found->second;
  }

  bool has(std::string_view name, State state) const {
    return std::ranges::any_of(with_stem(name),
                               [&](Index index) { return audit_.symbols[index].state == state; });
  }

  bool is_from_lto(const Symbol& symbol) const {
    return symbol.object && audit_.origins[audit_.objects[*symbol.object].origin].kind == Origin::Kind::Link;
  }

  // Whether functions may be inlined into the object's code without a record of it.
  void judge(Index index) {
    const Object& object = audit_.objects[index];
    const Origin::Kind kind = audit_.origins[object.origin].kind;
    if (!object.taken || kind == Origin::Kind::Toolchain || kind == Origin::Kind::Link ||
        (kind == Origin::Kind::Host && is_compiler_support(object.path)))
      return;
    const std::string_view bytes = objects_.content_of(index).value_or("");
    const Build build =
        object.source ? build_of(audit_.steps[*object.maker])
                      : Build{true, base::contains(bytes, ".debug_info") && !base::contains(bytes, ".dwo"),
                              actions::is_bitcode(bytes)};
    const std::string_view ending = object.source ? base::extension(audit_.files[*object.source].path) : "";
    if (ending == ".s" || ending == ".S" || ending == ".asm" || ending == ".nasm" || ending == ".rc") return;
    const bool is_recorded = build.has_dwarf && inlining_;
    needs_sources_ |= build.optimises || !is_recorded;
    const bool has_code =
        audit_.sections.empty() || build.is_for_lto || audit_.bytes_of(object, Section::Kind::Code) > 0;
    is_optimised_[index] = build.optimises && has_code;
    if (is_recorded || !is_optimised_[index]) return;
    hides_inlining_[index] = hides_any_ = true;
    hides_lto_ |= build.is_for_lto;
    gaps_[!object.source ? "code that came compiled does not record what was inlined into it"
          : build.has_dwarf
              ? "Tenon cannot read this output's debug data, which would say what was inlined into optimised "
                "code"
              : "code was optimised without DWARF debug data, which would say what was inlined into it"]
        .push_back(audit_.label(object));
  }

  void add_defined(Index index) {
    const Object& object = audit_.objects[index];
    if (audit_.origins[object.origin].kind == Origin::Kind::Link) return;
    const std::optional<std::string_view> bytes = objects_.content_of(index);
    const std::optional<actions::Binary> binary = actions::read_object(bytes.value_or(""));
    if (!binary) {
      if (!bytes)
        gaps_["an object is no longer in the cache, or has changed since the build"].push_back(
            audit_.label(object));
      return;
    }
    const bool is_bitcode = actions::is_bitcode(*bytes);
    if (is_bitcode && object.taken)
      used_by_bitcode_.insert(binary->undefined.begin(), binary->undefined.end());
    // Unlike LLVM's, gcc's table of symbols has no statics.
    lacks_lto_statics_ |= is_bitcode && bytes->starts_with("\177ELF");
    for (const std::vector<std::string_view>* names : {&binary->defined, &binary->local}) {
      for (const std::string_view name : *names) {
        if (is_mark(name)) continue;
        if (is_bitcode) bitcode_definers_[std::string(name)].push_back(index);
        const auto is_same = [&](Index other) {
          const Symbol& symbol = audit_.symbols[other];
          return is_from_lto(symbol)
                     ? is_bitcode
                     : symbol.name == name && (names == &binary->defined || symbol.object == index);
        };
        const bool is_listed = std::ranges::any_of(with_stem(name), is_same);
        if (names == &binary->local && object.taken && !is_bitcode) {
          names_statics_ |= is_listed;
          if (!is_listed) unlisted_statics_.push_back(audit_.symbols.size());
        }
        if (is_listed) continue;
        // In a static library, or without a map, nothing says that a symbol of a taken object is gone.
        const bool is_archived = audit_.sections.empty() && linked_.is_known;
        add({std::string(name),
             is_archived        ? State::Linked
             : linked_.is_known ? State::Dropped
                                : State::Unknown,
             "", index});
      }
    }
  }

  // GNU ld's map has no statics, and with -s or -x its output has none either.
  void doubt_dropped_statics() {
    for (const Index index : names_statics_ ? std::span<Index>() : unlisted_statics_) {
      if (audit_.symbols[index].state != State::Dropped) continue;
      audit_.symbols[index].state = State::Unknown;
      gaps_["neither the linker's map nor the output names any static function or variable"];
    }
  }

  // The map gives all such code to the link. A name that only one object defines is that object's.
  void attribute_lto_code() {
    for (Symbol& symbol : audit_.symbols) {
      if (!is_from_lto(symbol)) continue;
      if (lacks_lto_statics_ && (has_changed_source_ || is_internal(symbol.name))) continue;
      const auto definers = bitcode_definers_.find(
          base::contains(symbol.name, ".llvm.") ? stem_of(symbol.name) : std::string_view(symbol.name));
      if (definers != bitcode_definers_.end() && definers->second.size() == 1)
        symbol.object = definers->second.front();
    }
  }

  // Debug data may name a source by less than its path.
  std::optional<Index> object_of_unit(std::string_view unit) {
    if (by_source_name_.empty()) {
      for (Index i = 0; i < audit_.objects.size(); ++i) {
        const Object& object = audit_.objects[i];
        if (object.source && object.taken)
          by_source_name_[std::string(base::basename(audit_.files[*object.source].path))].push_back(i);
      }
    }
    std::optional<Index> best;
    size_t longest = 0;
    for (const Index index : by_source_name_[std::string(base::basename(unit))]) {
      const std::string& path = audit_.files[*audit_.objects[index].source].path;
      const std::vector<std::string>& command = audit_.steps[*audit_.objects[index].maker].command;
      const size_t common =
          std::ranges::count(command, unit) > 0
              ? SIZE_MAX
              : std::mismatch(path.rbegin(), path.rend(), unit.rbegin(), unit.rend()).first - path.rbegin();
      if (common >= longest) best = common > longest ? std::optional(index) : std::nullopt;
      longest = std::max(longest, common);
    }
    return best;
  }

  bool is_kept(const actions::Inlining::Call& call) const {
    const std::string& caller = inlining_->functions[call.caller].name;
    if (call.place == actions::Inlining::Place::Kept) return true;
    if (call.place == actions::Inlining::Place::Unknown)
      return has(caller, State::Linked) || !has(caller, State::Dropped);
    return has(caller, State::Linked) && !has(caller, State::Dropped);
  }

  Index symbol_of(const actions::Inlining::Function& function) {
    const std::optional<Index> object = object_of_unit(function.unit);
    std::optional<Index> other;
    for (const Index index : with_stem(function.name)) {
      const Symbol& symbol = audit_.symbols[index];
      if (symbol.name != function.name) continue;
      if (symbol.object == object) return index;
      other = other.value_or(index);
    }
    // An inline function of C++ is one function, in whichever units it stands.
    if (other && (!object || function.name.starts_with("_Z") || base::contains(function.name, "::")))
      return *other;
    add({function.name, State::Inlined, "", object});
    return audit_.symbols.size() - 1;
  }

  void add_inlined() {
    std::vector<actions::Inlining::Call> calls = inlining_->calls;
    std::erase_if(calls, [&](const actions::Inlining::Call& call) { return !is_kept(call); });
    std::vector<std::optional<Index>> symbols(inlining_->functions.size());
    std::vector<std::pair<Index, std::string_view>> callers;
    for (const actions::Inlining::Call& call : calls) {
      std::optional<Index>& symbol = symbols[call.callee];
      if (!symbol) symbol = symbol_of(inlining_->functions[call.callee]);
      callers.emplace_back(*symbol, inlining_->functions[call.caller].name);
    }
    std::ranges::sort(callers);
    callers.erase(std::unique(callers.begin(), callers.end()), callers.end());
    for (const auto& [index, caller] : callers) {
      Symbol& symbol = audit_.symbols[index];
      if (symbol.state == State::Dropped || symbol.state == State::Unknown) symbol.state = State::Inlined;
      if (++symbol.caller_count <= Symbol::most_callers) symbol.callers.emplace_back(caller);
    }
  }

  bool is_internal(const std::string& name) const {
    return std::ranges::binary_search(internal_names_, name);
  }

  bool may_be_hidden(const Symbol& symbol) const {
    return hides_inlining_[*symbol.object] || hides_lto_ || used_by_bitcode_.contains(symbol.name) ||
           (hides_any_ && (symbol.name.starts_with("_Z") || is_internal(symbol.name)));
  }

  // The link drops the copy of a function that its callers no longer need, having taken in what it does.
  void doubt_dissolved() {
    if (std::ranges::count(is_optimised_, true) == 0 ||
        std::ranges::count(audit_.symbols, State::Dropped, &Symbol::state) == 0)
      return;
    std::vector<std::string> present;
    for (const Symbol& symbol : audit_.symbols) {
      if (symbol.state != State::Dropped) present.push_back(actions::identifier_of(stem_of(symbol.name)));
    }
    uses_.follow(present, std::ranges::any_of(audit_.symbols, [](const Symbol& symbol) {
                   return symbol.name.starts_with("_Z");
                 }));
    for (Symbol& symbol : audit_.symbols) {
      if (symbol.state != State::Dropped) continue;
      std::string identifier = actions::identifier_of(stem_of(symbol.name));
      if (identifier.starts_with('~')) identifier.erase(0, 1);
      const bool is_in_optimised_unit = is_optimised_[*symbol.object];
      const bool has_unread_uses = has_changed_source_ || !audit_.objects[*symbol.object].source;
      if (is_in_optimised_unit ? has_unread_uses || uses_.is_used(identifier) || is_operator(symbol.name)
                               : uses_.is_defined_in_header(identifier) && uses_.is_used(identifier))
        symbol.state = State::Unknown;
    }
  }

  // By file. A shared library that this build made is shipped with the output, but has its own audit.
  std::vector<bool> sources_of_loaded_libraries() {
    std::vector<bool> is_reached(audit_.files.size());
    std::vector<Index> unread;
    for (const Need& need : audit_.needs) {
      const std::optional<Index> maker = need.file ? audit_.files[*need.file].maker : std::nullopt;
      if (!maker || actions::product_of(audit_.steps[*maker].kind) != actions::Product::Binary ||
          audit_.origins[audit_.files[*need.file].origin].kind >= Origin::Kind::Toolchain)
        continue;
      gaps_["it loads a library of this build, whose own audit lists its code"].push_back(need.name);
      unread.push_back(*need.file);
    }
    while (!unread.empty()) {
      const Index file = unread.back();
      unread.pop_back();
      if (is_reached[file]) continue;
      is_reached[file] = true;
      if (const std::optional<Index> maker = audit_.files[file].maker)
        base::append(unread, audit_.steps[*maker].reads);
    }
    return is_reached;
  }

  void scan_sources() {
    InternalNames names;
    std::vector<bool> is_scanned(audit_.files.size());
    for (const Object& object : audit_.objects) {
      for (const Index index :
           object.source&& object.taken ? std::span(audit_.steps[*object.maker].reads) : std::span<Index>()) {
        const File& file = audit_.files[index];
        const bool is_text =
            !file.is_tool && (!file.maker || actions::product_of(audit_.steps[*file.maker].kind) !=
                                                 actions::Product::CompilerState);
        if (is_scanned[index] || !is_text) continue;
        is_scanned[index] = true;
        const bool is_own = audit_.origins[file.origin].kind < Origin::Kind::Toolchain;
        if (const std::optional<std::string_view> text = objects_.bytes_of(index)) {
          const actions::precompile::SourceText source{std::string(*text)};
          names.scan(source, file.path.ends_with(".c"));
          uses_.scan(source, {.path = file.path,
                              .is_c = file.path.ends_with(".c"),
                              .is_header = is_own && index != *object.source});
        } else if (is_own) {
          gaps_["a source has changed since the build"].push_back(file.path);
          has_changed_source_ = true;
        }
      }
    }
    internal_names_ = names.all();
  }

  LinkedCode linked_;
  Objects& objects_;
  Audit& audit_;
  std::optional<actions::Inlining> inlining_;
  base::TextMap<std::vector<Index>> by_stem_;
  base::TextMap<std::vector<Index>> bitcode_definers_;
  base::TextMap<std::vector<Index>> by_source_name_;
  std::vector<bool> hides_inlining_;
  std::vector<bool> is_optimised_;  // and has code in the output
  NameUses uses_;
  std::vector<std::string> internal_names_;  // in order
  std::unordered_set<std::string_view> used_by_bitcode_;
  std::vector<Index> unlisted_statics_;
  bool names_statics_ = false;
  bool lacks_lto_statics_ = false;
  bool has_changed_source_ = false;
  bool hides_any_ = false;
  bool hides_lto_ = false;
  bool needs_sources_ = false;
  std::map<std::string, std::vector<std::string>> gaps_;  // with what each is about
};

}  // namespace

void add_symbols(LinkedCode linked, Objects& objects, Audit& audit) {
  Lister(std::move(linked), objects, audit).list();
}

}  // namespace audit
