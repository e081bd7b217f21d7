#include "audit/diff.h"

#include <fmt/core.h>

#include <map>

#include "actions/kinds.h"
#include "audit/text.h"
#include "audit/words.h"
#include "base/json.h"
#include "base/path.h"

namespace audit {
namespace {

// What is compared of one thing, and how that reads.
struct State {
  std::string identity;
  std::string text;
  std::vector<std::string> words;
};

using States = std::map<std::string, State>;

std::string hex_of(const std::optional<base::Digest>& digest) { return digest ? digest->hex() : ""; }

// Without the folder of the profile and the target, so that two of those can be compared.
std::string portable(const Audit& audit, const std::string& text) {
  const std::string folder = fmt::format("out/{}/{}/", audit.profile, audit.target);
  return base::contains(text, folder) ? base::replace_all(text, folder, "out/*/") : text;
}

void put(States& states, const std::string& name, State state) {
  std::string unique = name;
  for (int count = 2; states.contains(unique); ++count) unique = fmt::format("{} ({})", name, count);
  states.emplace(std::move(unique), std::move(state));
}

States origins_of(const Audit& audit) {
  States states;
  for (const Origin& origin : audit.origins) {
    std::string identity = describe(origin) + hex_of(origin.digest);
    for (const Patch& patch : origin.patches) identity += patch.digest.hex();
    put(states, origin.label(), {std::move(identity), describe(origin)});
  }
  return states;
}

States files_of(const Audit& audit) {
  constexpr size_t short_digest = 12;
  States states;
  for (const File& file : audit.files) {
    const actions::Product product =
        file.maker ? actions::product_of(audit.steps[*file.maker].kind) : actions::Product::Other;
    const std::string digest = hex_of(file.digest);
    if (product != actions::Product::Object && product != actions::Product::Archive)
      put(states, portable(audit, file.path),
          {digest, digest.empty() ? "" : "sha256:" + digest.substr(0, short_digest)});
  }
  return states;
}

// An archive's command says only which objects there are.
States commands_of(const Audit& audit) {
  States states;
  for (const Step& step : audit.steps) {
    std::vector<std::string> words = step.environment;
    for (const std::string& word : step.command) words.push_back(portable(audit, word));
    if (actions::product_of(step.kind) != actions::Product::Archive)
      put(states, step.kind + " " + step.label, {base::shell_line(words), "", words});
  }
  return states;
}

States objects_of(const Audit& audit) {
  States states;
  for (const Object& object : audit.objects) {
    const std::string bytes = base::counted(object.bytes, "byte");
    if (object.taken)
      put(states, audit.origins[object.origin].label() + ": " + audit.label(object),
          {hex_of(object.digest) + bytes, bytes});
  }
  return states;
}

States needs_of(const Audit& audit) {
  States states;
  for (const Need& need : audit.needs) states[need.name];
  return states;
}

struct Change {
  std::string_view how;
  std::string name;
  std::string detail;
};

std::vector<Change> compare(const States& before, const States& after) {
  std::vector<Change> changes;
  for (const auto& [name, now] : after) {
    const auto then = before.find(name);
    if (then == before.end()) {
      changes.push_back({"added", name, now.text});
    } else if (then->second.identity != now.identity) {
      changes.push_back({"changed", name,
                         !now.words.empty()              ? WordChange(then->second.words, now.words).text()
                         : then->second.text == now.text ? now.text + ", with other content"
                                                         : then->second.text + " -> " + now.text});
    }
  }
  for (const auto& [name, then] : before) {
    if (!after.contains(name)) changes.push_back({"removed", name, then.text});
  }
  return changes;
}

}  // namespace

std::string write_diff(const Audit& before, const Audit& after, bool json) {
  constexpr std::pair<std::string_view, States (*)(const Audit&)> parts[] = {{"origin", origins_of},
                                                                             {"file", files_of},
                                                                             {"command", commands_of},
                                                                             {"object", objects_of},
                                                                             {"need", needs_of}};
  const bool is_same = before.digest == after.digest;
  std::string text =
      line(is_same ? after.path + " has the same bytes"
                   : fmt::format("{} differs: {} -> {}", after.path, base::counted(before.size, "byte"),
                                 base::counted(after.size, "byte")));
  std::vector<base::JsonObject> listed;
  for (const auto& [what, states_of] : parts) {
    for (const Change& change : compare(states_of(before), states_of(after))) {
      listed.push_back(base::JsonObject()
                           .text("what", what)
                           .text("change", change.how)
                           .text("name", change.name)
                           .text("detail", change.detail));
      text += line(fmt::format("  {:7} {:7} {}{}{}", change.how, what, change.name,
                               change.detail.empty() ? "" : ": ", change.detail));
    }
  }
  if (!json) return text;
  base::JsonObject document;
  document.text("type", "audit-diff")
      .number("version", 1)
      .flag("same", is_same)
      .text("before", before.digest.hex())
      .text("after", after.digest.hex());
  return document.objects("changes", listed).str() + "\n";
}

}  // namespace audit
