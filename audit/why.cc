#include "audit/why.h"

#include <fmt/core.h>

#include <ranges>
#include <set>

#include "actions/kinds.h"
#include "audit/places.h"
#include "audit/text.h"
#include "audit/words.h"
#include "base/json.h"
#include "base/path.h"

namespace audit {
namespace {

using base::FileType;
using engine::FileInfo;
using engine::Journal;

std::string how_changed(const FileInfo& before, const FileInfo& after) {
  if (before.type == FileType::Absent) return "appeared";
  if (after.type == FileType::Absent) return "was removed";
  if (before.type != after.type) return "is another kind of file";
  if (after.type == FileType::Link) return fmt::format("now leads to {}", after.target);
  if (after.listed) return "has other entries";
  return before.digest == after.digest ? "changed its executable bit" : "changed";
}

class Comparison {
 public:
  Comparison(const Journal& journal, Places& places, uint32_t entry)
      : journal_(journal),
        places_(places),
        entry_(journal.entries[entry]),
        after_(journal.invocation(entry_.invocation)),
        links_(journal.links(entry)) {}

  std::vector<Cause> run() && {
    if (entry_.before.empty()) return {{"new", "", "no earlier build here had the step"}};
    before_ = journal_.invocation(entry_.before);
    // Then all else differs too.
    if (!before_.arguments.empty() && !after_.arguments.empty() &&
        before_.arguments[0] != after_.arguments[0])
      return {
          {"tool", "", fmt::format("the tool is now {}, not {}", after_.arguments[0], before_.arguments[0])}};
    compare_inputs();
    compare_reads();
    compare_words("command", before_.arguments, after_.arguments);
    compare_words("environment", before_.environment, after_.environment);
    compare_settings();
    if (!causes_.empty()) return std::move(causes_);
    if (entry_.failed_before) return {{"failed", "", "the step failed the last time"}};
    if (!before_.kept) return {{"uncached", "", "the step's last result could not be kept"}};
    return {{"lost", "",
             "nothing that the step read has changed, but its last result was gone or was not trusted"}};
  }

 private:
  void add_file(const RootedFile& file, const FileInfo& file_info, const std::string& how) {
    const bool is_tool = file_info.type != FileType::Absent && places_.is_tool(file, file_info.executable);
    const bool follows = file.maker && journal_.entries[*file.maker].changed == journal_.build;
    causes_.push_back(
        {is_tool ? "tool" : "file", file.path,
         fmt::format("{}{} {}", is_tool ? "the tool " : "", file.path.empty() ? "." : file.path, how),
         follows ? file.maker : std::nullopt});
  }

  void compare_inputs() {
    std::map<std::string_view, const FileInfo*> gone;
    for (const uint32_t number : before_.inputs)
      gone[journal_.file_info(number).path] = &journal_.file_info(number);
    std::vector<std::string_view> written;
    for (size_t i = 0; i < after_.inputs.size(); ++i) {
      const FileInfo& now = journal_.file_info(after_.inputs[i]);
      const Journal::Source& source = links_.inputs.at(i);
      const auto then = gone.extract(now.path);
      if (then && *then.mapped() == now) continue;
      if (!then) named_.emplace(now.path);
      if (!source.maker && source.path.empty()) {
        written.push_back(now.path);
      } else {
        add_file(places_.of_input(now.path, source), now,
                 then ? how_changed(*then.mapped(), now) : "is a new input");
      }
    }
    for (const auto& [path, file_info] : gone) {
      named_.emplace(path);
      const std::string known(places_.label_of(path));
      causes_.push_back({"file", known, known + " is no longer an input"});
    }
    // A response file lists the inputs.
    if (!named_.empty() && !causes_.empty()) written.clear();
    for (const std::string_view path : written)
      causes_.push_back({"command", "",
                         fmt::format("the text that the step is given as {} changed", base::basename(path))});
  }

  // A run first parts from the one before at a path that both looked at. All else follows from that.
  void compare_reads() {
    std::map<std::pair<std::string_view, bool>, const FileInfo*> before;
    for (const uint32_t number : before_.reads)
      before[{journal_.file_info(number).path, journal_.file_info(number).listed}] =
          &journal_.file_info(number);
    for (const uint32_t number : after_.reads) {
      const FileInfo& now = journal_.file_info(number);
      const auto then = before.find({now.path, now.listed});
      if (then != before.end() && *then->second != now)
        add_file(places_.of_read(now.path, links_.view), now, how_changed(*then->second, now));
    }
  }

  void compare_words(const std::string& what, Journal::Texts before, Journal::Texts after) {
    for (Journal::Texts* words : {&before, &after})
      std::erase_if(*words, [&](std::string_view word) { return named_.contains(word); });
    if (before != after)
      causes_.push_back({what, "", fmt::format("the {} {}", what, WordChange(before, after).text())});
  }

  void compare_settings() {
    std::map<std::string_view, std::pair<std::string_view, std::string_view>> settings;
    for (const Journal::Invocation* invocation : {&before_, &after_}) {
      for (const std::string_view setting : invocation->settings) {
        auto& [before, after] = settings[setting.substr(0, setting.find('='))];
        (invocation == &before_ ? before : after) = setting.substr(setting.find('=') + 1);
      }
    }
    for (const auto& [name, values] : settings) {
      if (values.first == values.second) continue;
      const WordChange change(base::split(values.first, "\n"), base::split(values.second, "\n"));
      const bool is_tool = name.starts_with("tool ");
      if (is_tool && (values.first.empty() || values.second.empty())) continue;  // the view says so
      causes_.push_back({is_tool ? "tool" : "setting", "",
                         is_tool          ? fmt::format("the {} is another version", name)
                         : name == "view" ? "what the step may read " + change.text()
                         : name == "salt" && actions::product_of(entry_.kind) == actions::Product::Download
                             ? "the source has another address"
                         : name == "salt"
                             ? "the processor, or what else the step rests on beyond files, changed"
                             : fmt::format("the setting '{}' {}", name, change.text())});
    }
  }

  const Journal& journal_;
  Places& places_;
  const Journal::Entry& entry_;
  Journal::Invocation before_;
  Journal::Invocation after_;
  Journal::Links links_;
  std::set<std::string_view> named_;  // inputs that came or went, which the command names too
  std::vector<Cause> causes_;
};

std::string step_text(const Journal::Entry& entry) {
  using Kind = engine::Event::Kind;
  const bool was_found = entry.outcome == Kind::Cached || entry.outcome == Kind::RemoteCached;
  return fmt::format("{} {}{}", entry.kind, entry.label,
                     was_found                       ? " (from a cache)"
                     : entry.outcome == Kind::Failed ? " (failed)"
                                                     : "");
}

std::string listed(const std::vector<std::string>& lines, bool whole) {
  constexpr size_t most = 10;
  const size_t shown = whole || lines.size() <= most + 1 ? lines.size() : most;
  std::string text;
  for (size_t i = 0; i < shown; ++i) text += line("    " + lines[i]);
  return shown == lines.size() ? text
                               : text + fmt::format("    and {} more; -v lists them\n", lines.size() - shown);
}

}  // namespace

bool Reason::is_root() const {
  return std::ranges::any_of(causes, [](const Cause& cause) { return !cause.maker; });
}

std::vector<Reason> reasons_of(const Journal& journal) {
  Places places(journal);
  std::vector<Reason> reasons;
  for (uint32_t entry = 0; entry < journal.entries.size(); ++entry) {
    if (journal.entries[entry].changed == journal.build && !journal.entries[entry].links.empty())
      reasons.push_back({entry, Comparison(journal, places, entry).run()});
  }
  // Entries are in the order in which the graph grew, which depends on timing. A maker comes before its
  // users.
  std::vector<uint32_t> depths(journal.entries.size());
  for (const Reason& reason : reasons) {
    for (const Journal::Source& input : journal.links(reason.entry).inputs) {
      if (input.maker) depths[reason.entry] = std::max(depths[reason.entry], depths[*input.maker] + 1);
    }
  }
  std::ranges::stable_sort(reasons, {}, [&](const Reason& reason) {
    return std::tuple(!reason.is_root(), depths[reason.entry], journal.entries[reason.entry].name);
  });
  return reasons;
}

std::optional<std::vector<Reason>> reasons_about(const Journal& journal, std::vector<Reason> reasons,
                                                 const std::vector<std::string>& paths) {
  const auto is_asked = [&](std::string_view path) { return std::ranges::find(paths, path) != paths.end(); };
  Places places(journal);
  std::set<uint32_t> wanted;
  bool is_known = false;
  std::vector<bool> seen(journal.file_info_count());
  for (uint32_t entry = 0; entry < journal.entries.size(); ++entry) {
    const Journal::Entry& action = journal.entries[entry];
    if (action.links.empty()) continue;
    const Journal::Links links = journal.links(entry);
    if (is_asked(action.label) || std::ranges::any_of(links.outputs, is_asked, &Journal::Made::published))
      wanted.insert(entry);
    for (const uint32_t read : journal.invocation(action.invocation).reads) {
      if (!seen[read]) is_known |= is_asked(places.of_read(journal.file_info(read).path, links.view).path);
      seen[read] = true;
    }
  }
  // A maker comes before what needs it.
  std::ranges::sort(reasons, {}, &Reason::entry);
  std::set<uint32_t> followers;
  for (const Reason& reason : reasons) {
    for (const Cause& cause : reason.causes) {
      if (is_asked(cause.path) || (cause.maker && followers.contains(*cause.maker)))
        followers.insert(reason.entry);
    }
    if (is_asked(journal.entries[reason.entry].label)) followers.insert(reason.entry);
  }
  for (const Reason& reason : reasons | std::views::reverse) {
    for (const Cause& cause : reason.causes) {
      if (cause.maker && wanted.contains(reason.entry)) wanted.insert(*cause.maker);
    }
  }
  wanted.merge(followers);
  if (wanted.empty() && !is_known) return std::nullopt;
  std::erase_if(reasons, [&](const Reason& reason) { return !wanted.contains(reason.entry); });
  std::ranges::stable_partition(reasons, &Reason::is_root);
  return reasons;
}

std::string write_reasons(const Journal& journal, const std::vector<Reason>& reasons, bool whole) {
  std::vector<std::pair<std::string, std::vector<std::string>>> roots;
  base::TextMap<size_t> known;
  std::vector<std::string> followers;
  for (const Reason& reason : reasons) {
    const std::string step = step_text(journal.entries[reason.entry]);
    for (const Cause& cause : reason.causes) {
      if (cause.maker) continue;
      const auto [place, added] = known.try_emplace(cause.text, roots.size());
      (added ? roots.emplace_back(cause.text, std::vector<std::string>()) : roots[place->second])
          .second.push_back(step);
    }
    if (reason.is_root()) continue;
    const size_t others = reason.causes.size() - 1;
    followers.push_back(fmt::format("{}, after {}{}", step,
                                    step_text(journal.entries[*reason.causes.front().maker]),
                                    others == 0 ? "" : fmt::format(" and {} more", others)));
  }
  std::string text;
  for (const auto& [cause, steps] : roots) text += line(cause) + listed(steps, whole);
  return followers.empty() ? text : text + "and from those followed\n" + listed(followers, whole);
}

std::string write_reasons_json(const Journal& journal, const std::vector<Reason>& reasons) {
  std::string text;
  for (const Reason& reason : reasons) {
    const Journal::Entry& entry = journal.entries[reason.entry];
    std::vector<base::JsonObject> causes;
    for (const Cause& cause : reason.causes) {
      causes.emplace_back().text("what", cause.what).text("path", cause.path).text("text", cause.text);
      if (cause.maker) causes.back().text("after", journal.entries[*cause.maker].label);
    }
    text += base::JsonObject()
                .text("type", "why")
                .number("version", 1)
                .text("kind", entry.kind)
                .text("label", entry.label)
                .text("outcome", outcome_of(entry.outcome))
                .flag("root", reason.is_root())
                .objects("causes", causes)
                .str() +
            "\n";
  }
  return text;
}

}  // namespace audit
