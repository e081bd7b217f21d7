// The commands. Each returns the exit status, or throws an Error.
#pragma once

#include "cli/console.h"
#include "cli/options.h"
#include "project/outputs/output_base.h"
#include "project/workspace.h"

namespace cli {

// build, check, run, test and bench.
int build(const Options& options, Console& console);
int debug(const Options& options, Console& console);
int list_tests(const Options& options, Console& console);
int watch(const Options& options, Console& console);
int install(const Options& options, Console& console);
int dist(const Options& options, Console& console);
int vendor(const Options& options, Console& console);
int add(const Options& options, Console& console);
int remove(const Options& options, Console& console);
// fetch and update.
int fetch(const Options& options, Console& console);
int clean(const Options& options, Console& console);
int init(const Options& options, Console& console);
int cache_stats(const Options& options, Console& console);
int cache_gc(const Options& options, Console& console);
int cache_verify(const Options& options, Console& console);
int doctor(const Options& options, Console& console);
int bindgen(const Options& options, Console& console);
int audit_output(const Options& options, Console& console);
int verify(const Options& options, Console& console);
int why(const Options& options, Console& console);
int graph(const Options& options, Console& console);
int star(const Options& options, Console& console);
int explain(const Options& options, Console& console);
// completions, man and schema.
int reference(const Options& options, Console& console);

// Makes the folder of -C the working folder, so that each relative path in an option or a variable starts
// there.
void enter_folder(Options& options);
// Fills `targets`, by the options and the top manifest.
void choose_targets(Options& options);
// A path of the command line, which starts at the folder of -C, as an absolute one.
std::string path_given(const Options& options, const std::string& path);
// The project's root, and Tenon's folder for it.
engine::Folders find_folders(const Options& options);
// The options' request, with the member that the command starts in.
project::Request request_in(const Options& options, const std::string& root);
// Finds the project and waits for its lock.
project::OutputBase open_output_base(const Options& options, Console& console);

int exit_status_of(const base::Diagnostic& diagnostic);

}  // namespace cli
