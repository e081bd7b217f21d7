#include "rules/link/link_help.h"

#include <fmt/core.h>

#include "actions/link/binary.h"
#include "actions/link/faults.h"
#include "rules/link/identifier.h"
#include "rules/link/missing_symbol.h"
#include "rules/link/other_cxx_library.h"
#include "rules/link/prebuilt.h"

namespace rules {
namespace {

using actions::LinkFault;

// A file of the link that defines or uses a symbol.
struct Mention {
  const LinkInfo* part = nullptr;
  RootedPath file;
  bool is_source = false;
};

class LinkDiagnosis {
 public:
  LinkDiagnosis(const FailedLink& link, std::string_view log)
      : link_(link), context_(link.context), log_(log), cxx_libraries_(link.parts, link.context) {
    for (const LinkPart& part : link.parts) {
      for (const Object& object : part->objects)
        read(object.file.content, sources_.emplace_back(part.get(), object.source, true));
      for (const RootedPath& archive : part->prebuilt.archives)
        read(PackageFiles::content(archive), {part.get(), archive});
      for (const SharedLibrary& dylib : part->prebuilt.dylibs)
        read(PackageFiles::content(dylib.linked), {part.get(), dylib.file});
    }
  }

  base::Diagnostic explain(const LinkFault& fault) {
    if (fault.kind == LinkFault::Kind::Undefined) return undefined(fault);
    return fault.kind == LinkFault::Kind::Duplicate ? duplicate(fault) : no_library(fault);
  }

 private:
  void read(const engine::Input::Content& content, const Mention& mention) {
    const base::MappedFile bytes(context_.engine().path_of(content));
    for (const actions::Binary& binary : actions::read_binaries(bytes.bytes())) {
      for (const std::string_view symbol : binary.defined) definers_[std::string(symbol)].push_back(mention);
      for (const std::string_view symbol : binary.undefined) users_.try_emplace(std::string(symbol), mention);
    }
  }

  std::optional<base::Span> place_of(const LinkFault& fault, const Mention* mention) const {
    const std::string name = actions::identifier_of(fault.name);
    const std::string file = context_.registry.as_shown(fault.file);
    if (fault.line > 0 && !file.starts_with('/')) {
      if (const std::optional<std::string> text =
              base::read_file(context_.engine().folders().on_disk(file))) {
        return find_identifier(*text, name, file, fault.line).value_or(base::Span{file, fault.line, 1});
      }
    }
    if (mention == nullptr || !mention->is_source) return std::nullopt;
    return find_identifier(base::read_file(mention->file.disk()).value_or(""), name,
                           context_.registry.as_shown(mention->file.path()));
  }

  // C and C++ give one function two symbols.
  bool lacks_extern_c(const std::string& symbol, base::Diagnostic& diagnostic) const {
    const std::string name = actions::identifier_of(symbol);
    const auto is_twin = [&](const std::string& other) {
      const std::string start = fmt::format("_Z{}{}", name.size(), name);
      return symbol == name ? other.starts_with(start) : symbol.starts_with(start) && other == name;
    };
    const auto twin =
        std::ranges::find_if(definers_, [&](const auto& entry) { return is_twin(entry.first); });
    if (twin == definers_.end()) return false;
    diagnostic.notes.push_back(fmt::format("'{}' defines '{}' for {}, and it is used from {}",
                                           twin->second.front().file.label(), actions::demangled(twin->first),
                                           symbol == name ? "C++" : "C", symbol == name ? "C" : "C++"));
    diagnostic.help = "declare it `extern \"C\"` wherever C++ sees it";
    return true;
  }

  base::Diagnostic undefined(const LinkFault& fault) {
    // Objects for WASI or LTO do not say what they use, so their sources must.
    for (const Mention& source :
         users_.contains(fault.name) || fault.name == "main" ? std::vector<Mention>() : sources_) {
      if (place_of({.name = fault.name}, &source) && users_.emplace(fault.name, source).second) break;
    }
    const auto used = users_.find(fault.name);
    const Mention* user = used == users_.end() ? nullptr : &used->second;
    if (std::optional<base::Diagnostic> other = cxx_libraries_.explain(fault.name)) return *other;
    const LinkInfo& main = *link_.parts.back();
    const LinkInfo& owner = user != nullptr ? *user->part : main;
    base::Diagnostic diagnostic{
        "LNK0001", fmt::format("nothing in the link defines '{}'", actions::demangled(fault.name)),
        fmt::format("add its source to `sources`, or name its library in `libs`, `archives`, `dylibs` or "
                    "`pkgConfig`, under [{}] in {}",
                    owner.target.table(), owner.package().manifest_path()),
        place_of(fault, user)};
    if (user != nullptr && !(user->is_source && diagnostic.span))
      diagnostic.notes.push_back(fmt::format("'{}' uses it", user->file.label()));
    for (const project::Export& entry : main.target.keys.exports) {
      if (!diagnostic.span && (entry.symbol.value == fault.name || entry.name == fault.name))
        diagnostic.span = entry.symbol.span;
    }
    if (fault.name == "main" && main.target.program != nullptr) {
      diagnostic.span = main.target.program->name.span;
      diagnostic.help =
          fmt::format("add the source that has `main` to `sources` under [{}]", main.target.table());
    } else if (!lacks_extern_c(fault.name, diagnostic)) {
      suggest_provider(fault.name, owner, link_.parts, context_, diagnostic);
    }
    if (link_.shared)
      diagnostic.notes.emplace_back(
          "if the program that loads the library defines it, build with --skip-link-check");
    return diagnostic;
  }

  base::Diagnostic duplicate(const LinkFault& fault) {
    const std::vector<Mention>& definers = definers_[fault.name];
    std::vector<std::string> packages;
    base::Diagnostic diagnostic{.code = "LNK0003",
                                .span = place_of(fault, definers.empty() ? nullptr : &definers.back())};
    for (const Mention& definer : definers) {
      const std::string& name = definer.part->package().name();
      base::append_new(packages, actions::Words{"'" + name + "'"});
      base::append_new(diagnostic.notes, actions::Words{fmt::format("the package '{}' defines it in '{}'",
                                                                    name, definer.file.label())});
    }
    // Objects for LTO have no symbol table, but the linker names their archives.
    for (const LinkPart& part : definers.empty() ? link_.parts : LinkParts()) {
      const std::string& name = part->package().name();
      if (base::contains(log_, "obj/" + name + "/") || base::contains(log_, "lib" + name + ".a("))
        base::append_new(packages, actions::Words{"'" + name + "'"});
    }
    diagnostic.message = fmt::format("'{}' is defined twice", actions::demangled(fault.name));
    if (!packages.empty()) diagnostic.message += ", in " + base::join_words(packages, " and in ");
    diagnostic.help =
        fault.name == "main" ? "remove one `main`: keep it out of [native], and a framework's in a package "
                               "that only tests without their own depend on"
        : packages.size() > 1
            ? "keep one definition, in a package that the others depend on, or make one `static`"
            : "keep one definition or make one `static`; one in a header must be `inline` or `static`";
    return diagnostic;
  }

  base::Diagnostic no_library(const LinkFault& fault) const {
    base::Diagnostic diagnostic{
        "LNK0002", fmt::format("there is no library '{}' for {}", fault.name, context_.platform.name())};
    std::string table = link_.parts.back()->target.table();
    for (const LinkPart& part : link_.parts) {
      const auto named = std::ranges::find(part->target.keys.libs, fault.name, &Text::value);
      if (named == part->target.keys.libs.end()) continue;
      diagnostic.span = named->span;
      table = part->target.table();
    }
    std::vector<std::string> folders;
    for (const std::string& path : link_.failure.missing) {
      if (base::basename(path).starts_with("lib" + fault.name + "."))
        base::append_new(
            folders, actions::Words{"'" + std::string(base::parent(context_.registry.as_shown(path))) + "'"});
    }
    folders.emplace_back(context_.platform.format == actions::Format::Pe
                             ? "the toolchain's list of Windows' own DLLs"
                             : "the toolchain's own libraries");
    diagnostic.notes.push_back("it was searched for in " + base::join_words(folders, ", "));
    diagnostic.help = context_.platform.is_host()
                          ? fmt::format(
                                "install its development package, or change `libs` under [{}]; a file of "
                                "your own goes in `archives` or `dylibs`",
                                table)
                          : fmt::format(
                                "move it from `libs` to the layer of the targets that have it, such as "
                                "[{}.{}]; for this one, build it from source or name it in `archives`",
                                table, actions::host_platform().triple);
    return diagnostic;
  }

  const FailedLink& link_;
  const Context& context_;
  std::string_view log_;
  OtherCxxLibrary cxx_libraries_;
  std::map<std::string, std::vector<Mention>> definers_;
  std::map<std::string, Mention> users_;
  std::vector<Mention> sources_;
};

std::vector<base::Diagnostic> wrong_archives(const FailedLink& link) {
  std::vector<base::Diagnostic> found;
  for (const LinkPart& part : link.parts) {
    for (const Text& pattern : part->target.keys.archives) {
      for (const RootedPath& archive : part->prebuilt.archives) {
        if (!part->files.parse(pattern).matches(archive)) continue;
        if (auto wrong = wrong_platform(archive, pattern.span, link.context))
          found.push_back(std::move(*wrong));
      }
    }
  }
  return found;
}

}  // namespace

void explain_link(const FailedLink& link, std::string_view log, actions::Explanation& explanation) {
  constexpr size_t most_shown = 10;
  std::vector<base::Diagnostic> found = wrong_archives(link);
  const std::vector<LinkFault> faults = actions::read_link_faults(log, link.context.platform.format);
  if (found.empty() && !faults.empty()) {
    LinkDiagnosis diagnosis(link, log);
    for (size_t i = 0; i < std::min(faults.size(), most_shown); ++i) {
      base::Diagnostic diagnostic = diagnosis.explain(faults[i]);
      if (std::ranges::find(found, diagnostic.message, &base::Diagnostic::message) == found.end())
        found.push_back(std::move(diagnostic));
    }
    if (faults.size() > most_shown)
      found.back().notes.push_back(fmt::format("the linker names {} more", faults.size() - most_shown));
  }
  if (!found.empty()) {
    explanation = {std::move(found), 0};
    return;
  }
  for (const LinkPart& part : link.parts) {
    for (const Text& flag : part->target.keys.link_flags) {
      base::Diagnostic& diagnostic = explanation.diagnostics.front();
      if (flag.value == "-static")
        diagnostic.help =
            "for a static program, build with `--target x86_64-linux-musl` in place of this flag";
      if (flag.value.starts_with("-fsanitize="))
        diagnostic.help = "build with `--profile asan` or `--profile tsan` in place of this flag";
      if (!diagnostic.help.empty() && !diagnostic.span) diagnostic.span = flag.span;
    }
  }
}

}  // namespace rules
