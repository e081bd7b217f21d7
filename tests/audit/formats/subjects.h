// What the tests of the export forms audit, and how they run their checks.

#pragma once

#include <string>

#include "audit/model.h"
#include "support/project.h"

namespace tenon::test {

// A built program, `app`, with a part of each kind:
//   util     a git package, whose licence is no SPDX expression
//   @fast    a tree from an archive's URL, with a patch
//   inline   a package of one header, without a licence
//   libold.a a prebuilt archive, of which the link takes kept.o and leaves left.o
//   spare    a package whose prebuilt archive gives nothing
// Two of its sources have markup for names.
class Mixed : public Project {
 public:
  Mixed();

  // What `tenon audit app --format FORMAT` prints.
  std::string audit(const std::string& format, Words more = {});

  std::string commit;  // of util

 private:
  std::string must(Words words);
  void prebuild(const std::string& archive, const Words& functions);
};

// For what no quick build gives: one package, with `objects` objects of a source and a shared header each.
audit::Audit plain_audit(audit::Index objects = 1);

// Every text in it is `hostile_text`, or ends in as much of that as a manifest can hold.
audit::Audit hostile_audit();
extern const std::string hostile_text;

// A script of this folder, with the packages of scripts/node/package.json.
Command node_script(const std::string& name, const Words& arguments);
Path node_modules();

}  // namespace tenon::test
