// Gathers what the parts of one binary ask of its link, and adds the action.
#pragma once

#include "project/flags.h"
#include "rules/language.h"
#include "rules/link/side_files.h"

namespace rules {

// With their paths resolved.
actions::Words profile_link_flags(const Context& context);

// The languages whose runtimes the parts need, each once.
std::vector<const Runtime*> runtimes_of(const LinkParts& parts);

// Adds the flags and libraries that the parts name, for a link of ours or of the user's. Returns the files
// and folders of packages that those flags name, by the paths that commands give them.
using NamedPaths = std::map<std::string, std::pair<const Package*, RootedPath>, std::less<>>;
NamedPaths add_link_needs(const LinkParts& parts, actions::LinkLine& line, const Context& context);

// Whether a part's archive goes into the link of these parts with all its members.
bool is_linked_whole(const LinkInfo& part, const LinkParts& parts);

// Has a link action publish its binary, and put the linker's maps where the audit finds them.
void publish_link(engine::Action& link, const LinkRequest& request, const Context& context);
// Does that, and adds the action.
Binary register_link(engine::Action link, const LinkRequest& request, const SideFiles& side_files,
                     bool is_third_party, const actions::Explainer& explain, const Context& context);

// Nullopt unless a language of the last part's sources links the binary by itself.
std::optional<Binary> add_language_link(const LinkParts& parts, const LinkRequest& request,
                                        const Context& context);
bool links_by_itself(const LinkInfo& part);

Binary add_toolchain_link(const LinkParts& parts, LinkRequest request, const Context& context);

}  // namespace rules
