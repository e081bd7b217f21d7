// cache stats, gc and verify.
#include <fmt/core.h>

#include "cache/upkeep.h"
#include "cli/commands.h"

namespace cli {
namespace {

using base::size_text;

std::string counts_text(const cache::Usage& usage) {
  return fmt::format("{}, {} and {}", base::counted(usage.blobs, "blob"), base::counted(usage.trees, "tree"),
                     base::counted(usage.results, "result"));
}

base::JsonObject counts_event(std::string_view type, const cache::Usage& usage) {
  return Console::event(type)
      .number("bytes", usage.bytes)
      .number("blobs", usage.blobs)
      .number("trees", usage.trees)
      .number("results", usage.results);
}

}  // namespace

int cache_stats(const Options& /*options*/, Console& console) {
  cache::Store store(cache::Settings::from_environment());
  const cache::Settings& settings = store.settings();
  const cache::Usage usage = cache::measure(store);
  if (console.is_json()) {
    Console::emit(counts_event("cache", usage).number("limit", settings.limit).text("path", settings.folder));
  } else {
    Console::answer(fmt::format("{}\n{} of at most {}, in {}\n", settings.folder, size_text(usage.bytes),
                                size_text(settings.limit), counts_text(usage)));
  }
  return 0;
}

int cache_gc(const Options& options, Console& console) {
  cache::Store store(cache::Settings::from_environment());
  const uint64_t limit =
      options.word.empty() ? store.settings().limit : cache::parse_size(options.word, "--limit");
  const cache::Eviction eviction = cache::evict(store, limit);
  if (console.is_json())
    Console::emit(counts_event("eviction", eviction.removed).number("bytesLeft", eviction.bytes_left));
  console.status("Removed", fmt::format("{}, in {}; {} left{}", size_text(eviction.removed.bytes),
                                        counts_text(eviction.removed), size_text(eviction.bytes_left),
                                        eviction.bytes_left > limit ? ", which running builds use" : ""));
  return 0;
}

int cache_verify(const Options& /*options*/, Console& console) {
  cache::Store store(cache::Settings::from_environment());
  const cache::Verification verification = cache::verify(store);
  if (console.is_json())
    Console::emit(counts_event("verification", verification.checked).texts("damaged", verification.damaged));
  for (const std::string& path : verification.damaged)
    console.status("Damaged", path + ", now removed", Style::Bad);
  console.status("Checked", fmt::format("{}: {} damaged", counts_text(verification.checked),
                                        verification.damaged.size()));
  return verification.damaged.empty() ? 0 : 1;
}

}  // namespace cli
