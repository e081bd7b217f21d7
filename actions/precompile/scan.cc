#include "actions/precompile/scan.h"

#include <algorithm>

#include "actions/paths.h"
#include "actions/precompile/condition.h"
#include "actions/precompile/unit_state.h"

namespace actions::precompile {
namespace {

using Kind = Line::Kind;

// Less than this is parsed as quickly as a precompiled header is made and loaded.
constexpr size_t large_bytes = size_t{200} << 10;

// Whether it leaves the meaning of later headers alone.
bool is_harmless_pragma(TokenSpan words) {
  constexpr std::string_view plain[] = {"once", "message", "warning", "region",   "endregion",
                                        "mark", "comment", "unroll",  "nounroll", "omp"};
  constexpr std::string_view of_compiler[] = {"diagnostic", "system_header", "warning", "error",
                                              "unroll",     "loop",          "ivdep"};
  if (words.empty() || std::ranges::count(plain, words[0].text) > 0) return true;
  return words.size() > 1 && (words[0] == "GCC" || words[0] == "clang") &&
         std::ranges::count(of_compiler, words[1].text) > 0;
}

bool calls_itself_system_header(const SourceText& text) {
  return std::ranges::any_of(text.lines(), [](const Line& line) {
    return line.kind == Kind::Pragma && line.tokens.size() == 2 && line.tokens[1] == "system_header";
  });
}

bool is_quoted(std::string_view name, char opening, char closing) {
  return name.size() > 2 && name.front() == opening && name.back() == closing;
}

class Scan : MacroSource {
 public:
  Scan(const engine::Action& compile, const CommandParts& parts, const Index& index, sandbox::View& view,
       SourceCache& sources)
      : parts_(parts),
        index_(index),
        view_(view),
        sources_(sources),
        search_(compile, parts, index, view),
        state_(index),
        expander_(*this) {}

  Choice choose() && {
    try {
      walk_unit();
    } catch (const TooLarge&) {
      leading_.clear();
    }
    choice_.tier = state_.tier();
    const bool replays_safely =
        !state_.has_defined("assert") && !state_.has_defined("NDEBUG") && !is_bound_to_unit_;
    if (choice_.tier && search_.shadows_standard_header()) {
      choice_.tier.reset();
    } else if (leading_bytes_ >= large_bytes && replays_safely) {
      for (const std::string& name : leading_) {
        const std::optional<size_t> header = index_.header_named(name);
        if (!header || !choice_.tier || !index_.included_by(*choice_.tier)[*header])
          choice_.leading_headers.push_back(name);
      }
    }
    choice_.looked_at = search_.looked_at();
    return std::move(choice_);
  }

 private:
  const Meaning* meaning_of(std::string_view name, bool is_in_code) override {
    return state_.meaning_of(name, is_in_code);
  }

  Truth has_include(std::string_view name) override {
    if (!is_quoted(name, '<', '>') && !is_quoted(name, '"', '"')) return Truth::Unknown;
    const Found::Kind kind = find(name).kind;
    if (kind == Found::Kind::Unknown) return Truth::Unknown;
    return kind == Found::Kind::Nothing ? Truth::No : Truth::Yes;
  }

  Found find(std::string_view name) {
    return name.front() == '<' ? search_.angled(unquoted(name))
                               : search_.quoted(unquoted(name), base::parent(open_files_.back()->path));
  }

  bool is_over() const { return !is_leading_ && !state_.may_reach_heavier_tier(); }

  const SourceText* text_of(const Found& found) {
    if (found.kind != Found::Kind::File || found.file->size() > most_file_bytes) return nullptr;
    const auto [place, added] = texts_.try_emplace(found.file);
    if (added) {
      place->second = sources_.text_of(*found.file, view_);
      choice_.is_repeatable &= place->second != nullptr;
      bytes_ += found.file->size();
    }
    return place->second && place->second->is_balanced() ? place->second.get() : nullptr;
  }

  void walk_unit() {
    for (const MacroFlag& flag : parts_.macros) {
      const Tokens& tokens = own_texts_.emplace_back(flag.text).tokens();
      if (!tokens.empty()) state_.define(tokens.front().text, flag.undefines ? TokenSpan() : tokens);
    }
    for (const std::string& name : parts_.forced_includes) include(search_.quoted(name, ""));
    const Found unit = search_.file_at(parts_.source);
    const SourceText* text = text_of(unit);
    if (text == nullptr) return;
    open_files_.push_back(&unit);
    const std::vector<Line>& lines = text->lines();
    const size_t first = parts_.forced_includes.empty() ? walk_leading_includes(lines) : 0;
    const auto last_include = std::find_if(lines.rbegin(), lines.rend(),
                                           [](const Line& line) { return line.kind == Kind::Include; });
    walk(lines, first, lines.rend() - last_include);
  }

  // A warning that clang gives at the end of a unit, such as of an unused private field, may be lost for a
  // precompiled header. So the header must be one that draws none.
  bool may_lead(std::string_view name, const Found& found) {
    const SourceText* text = text_of(found);
    if (text == nullptr || !text->is_guarded() || search_.angled(unquoted(name)).path != found.path)
      return false;
    const bool is_large = text->size() >= large_bytes;
    return found.is_in_system_folder || (is_large && calls_itself_system_header(*text)) ||
           (!parts_.asks_for_warnings && (is_large || base::below(packages_folder, found.path)));
  }

  // Returns the number of lines that it took.
  size_t walk_leading_includes(const std::vector<Line>& lines) {
    Words names;
    const size_t bytes_before = bytes_;
    size_t at = 0;
    is_leading_ = true;
    for (; at < lines.size() && lines[at].kind == Kind::Include && lines[at].tokens.size() == 1; ++at) {
      const std::string_view name = lines[at].tokens.front().text;
      if (has_include(name) != Truth::Yes || base::contains(unquoted(name), ">")) break;
      const Found found = find(name);
      if (found.kind != Found::Kind::Indexed && !may_lead(name, found)) break;
      include(found);
      names.emplace_back(unquoted(name));
      if (found.kind == Found::Kind::Indexed) continue;
      is_bound_to_unit_ |= open_pushes_ != 0;
      leading_ = names;
      leading_bytes_ = bytes_ - bytes_before;
    }
    is_leading_ = false;
    return at;
  }

  void walk(const std::vector<Line>& lines, size_t begin, size_t end) {
    constexpr int deepest = 400;
    if (++depth_ > deepest) throw TooLarge();
    for (size_t at = begin; at < end && !is_over(); ++at) {
      expander_.spend(1);
      if (lines[at].is_branch()) {
        at = walk_conditional(lines, at);
      } else {
        follow(lines[at]);
      }
    }
    --depth_;
  }

  Truth truth_of(const Line& line) {
    if (line.kind == Kind::Else) return Truth::Yes;
    if (line.kind == Kind::If) return evaluate(expander_.expand_directive(line.tokens));
    const Truth is_defined =
        line.tokens.empty() ? Truth::Unknown : meaning_of(line.tokens.front().text, false)->is_defined();
    if (line.kind == Kind::IfDefined || is_defined == Truth::Unknown) return is_defined;
    return is_defined == Truth::Yes ? Truth::No : Truth::Yes;
  }

  // Returns the line of the #endif.
  size_t walk_conditional(const std::vector<Line>& lines, size_t at) {
    std::vector<UnitState::Branch> branches;
    bool is_decided = false;
    for (; lines[at].kind != Kind::EndIf; at = lines[at].next) {
      const Truth truth = is_decided ? Truth::No : truth_of(lines[at]);
      const auto walk_branch = [&] { walk(lines, at + 1, lines[at].next); };
      is_decided |= truth == Truth::Yes;
      if (truth == Truth::Yes && branches.empty()) {
        walk_branch();
      } else if (truth != Truth::No) {
        branches.push_back(state_.try_branch(walk_branch));
      }
    }
    if (branches.empty()) return at;
    if (!is_decided) branches.push_back(state_.empty_branch());
    state_.merge(branches);
    return at;
  }

  void follow(const Line& line) {
    const bool has_name = !line.tokens.empty() && line.tokens.front().is_name();
    if (line.kind == Kind::Code) {
      if (state_.may_reach_heavier_tier()) read_code(expander_.expand_code(line.tokens));
    } else if (has_name && (line.kind == Kind::Define || line.kind == Kind::Undef)) {
      state_.define(line.tokens.front().text, line.kind == Kind::Define ? line.tokens : TokenSpan());
    } else if (line.kind == Kind::Include) {
      follow_include(line.tokens);
    } else if (line.kind == Kind::Pragma) {
      follow_pragma(line.tokens);
    } else if (line.kind != Kind::Marker && line.kind != Kind::Message) {
      state_.rule_out_all();
    }
  }

  void read_code(const Tokens& code) {
    state_.read_code(code);
    for (size_t at = 0; at < code.size(); ++at) {
      if (code[at] != "_Pragma") continue;
      const std::string_view text = at + 2 < code.size() ? code[at + 2].text : "";
      if (!is_quoted(text, '"', '"') || !is_harmless_pragma(SourceText(std::string(unquoted(text))).tokens()))
        state_.rule_out_all();
    }
  }

  // `#pragma once` is kept as a macro, whose name is the file's absolute path.
  void follow_pragma(TokenSpan words) {
    if (words.size() == 1 && words.front() == "once") state_.define(open_files_.back()->file->source, words);
    if (is_harmless_pragma(words)) return;
    state_.rule_out_all();
    for (const Token& word : words) {
      open_pushes_ +=
          static_cast<int>(word.text.starts_with("push")) - static_cast<int>(word.text.starts_with("pop"));
      is_bound_to_unit_ |=
          is_leading_ && (word == "deprecated" || word == "final" || word == "restrict_expansion");
    }
  }

  void follow_include(TokenSpan tokens) {
    std::string name;
    for (const Token& token : expander_.expand_directive(tokens)) {
      if (token.kind == Token::Kind::Unknown) return state_.rule_out_all();
      name += token.text;
    }
    if (!is_quoted(name, '<', '>') && !is_quoted(name, '"', '"')) return state_.rule_out_all();
    include(find(name));
  }

  void include(const Found& found) {
    // If the compiler takes this branch, the compile fails anyway.
    if (found.kind == Found::Kind::Nothing) return;
    if (found.kind == Found::Kind::Indexed) {
      if (state_.is_in_block() && !state_.has_read(found.header)) state_.rule_out_all();
      return state_.read_header(found.header);
    }
    const SourceText* text = text_of(found);
    if (text == nullptr) return state_.rule_out_all();
    if (is_leading_ && walked_.insert(text).second) {
      // clang knows a precompiled file outside out/ by another path.
      const bool has_other_path = !found.path.starts_with('/') && !base::below(out_folder, found.path);
      is_bound_to_unit_ |= (has_other_path && parts_.puts_paths_in_data) || text->holds("__BASE_FILE__");
    }
    const auto walk_file = [&] { walk(text->lines(), 0, text->lines().size()); };
    const Truth was_read = meaning_of(found.file->source, false)->is_defined();
    open_files_.push_back(&found);
    if (was_read == Truth::No) walk_file();
    if (was_read == Truth::Unknown) state_.merge({state_.try_branch(walk_file), state_.empty_branch()});
    open_files_.pop_back();
  }

  const CommandParts& parts_;
  const Index& index_;
  sandbox::View& view_;
  SourceCache& sources_;
  IncludeSearch search_;
  UnitState state_;
  Expander expander_;
  Choice choice_;

  std::unordered_map<const sandbox::Node*, std::shared_ptr<const SourceText>> texts_;
  std::unordered_set<const SourceText*> walked_;
  std::deque<SourceText> own_texts_;
  std::vector<const Found*> open_files_;
  int depth_ = 0;
  size_t bytes_ = 0;

  bool is_leading_ = false;
  bool is_bound_to_unit_ = false;  // a leading header has something that a precompiled one would lose
  int open_pushes_ = 0;
  Words leading_;
  size_t leading_bytes_ = 0;
};

}  // namespace

Choice scan_unit(const engine::Action& compile, const CommandParts& parts, const Index& index,
                 sandbox::View& view, SourceCache& sources) {
  return Scan(compile, parts, index, view, sources).choose();
}

}  // namespace actions::precompile
