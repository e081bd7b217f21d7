// Reads what `audit --json` and its kin print.

#pragma once

#include <string>
#include <vector>

#include "support/project.h"

namespace tenon::test {

// Runs a command that builds nothing, and has to succeed, under --json. It must print one document.
Record document_of(Project& project, Words words);

// The items of a list in a document.
std::vector<Record> items(const Record& record, const std::string& list);

// The first item whose `key` ends in `ending`. Throws if there is none.
Record item_with(const Record& record, const std::string& list, const std::string& key,
                 const std::string& ending);

// The item that another refers to by its index.
Record item_at(const Record& record, const std::string& list, const std::string& index);

// Of the object that was compiled from a source whose path ends so.
Record object_of(const Record& audit, const std::string& source);

// The paths that the step with this index read.
Words reads_of(const Record& audit, const std::string& step);

}  // namespace tenon::test
