// Which packages are the members of a workspace, and what they take from its top manifest.
#pragma once

#include <string>
#include <vector>

#include "engine/engine.h"
#include "project/manifest/model.h"

namespace project {

// The nearest folder with a manifest, from `start` upwards; absolute, with no link in it. Throws CLI0001.
std::string find_package(const std::string& start);
// The top of the workspace that this package is a member of, or else the package's own folder.
std::string find_root(const std::string& start);

// `folder` starts at the workspace's top.
bool lists_member(const WorkspaceTable& workspace, std::string_view folder);

// Whether a manifest above a package's can be trusted to speak for the package. One that somebody else has
// left in /tmp cannot.
bool may_govern(const std::string& manifest_above, const std::string& own_manifest);

// From the top, each with the place of its pattern, and without the top itself. Throws PKG0017.
Texts member_folders(const Manifest& top, engine::Engine& engine);

// Throws PKG0018.
void refuse_top_settings(const Manifest& member);

// Gives a manifest its workspace's dependencies and defaults. `top` is null if it has no workspace, and
// `folder` leads from there to the package. Throws PKG0017.
void inherit(Manifest& member, const Manifest* top, std::string_view folder);

}  // namespace project
