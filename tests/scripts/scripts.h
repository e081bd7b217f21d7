// What the tests of build scripts share.

#pragma once

#include <string>
#include <string_view>

#include "link/tools.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {

// A build.star whose `build` has the indented lines of `body`, after the top-level lines of `before`.
std::string script_of(std::string_view body, std::string_view before = {});

// Writes that as the package's own.
void script(const Project& project, std::string_view body, std::string_view before = {});

// "build.star:LINE", for the first line of the package's script that holds `text`.
std::string script_line(const Project& project, std::string_view text);

// Lets the program `app` see what the script generates, and makes it print `expression`.
void print_generated(const Project& project, std::string_view expression, const std::string& header);

// Writes tools/define.c, a generator. With the arguments FROM and TO, it reads a number from the file FROM
// and writes a header TO that defines NUMBER. Without arguments it uses its standard streams.
void write_generator(const Project& project, const Path& package = ".");

void write_executable(const Project& project, const Path& file, std::string_view content);

}  // namespace tenon::test
