#include "triage/reduce/search.h"

#include "triage/reduce/steps.h"

#include <string.h>
#include <xxhash.h>

enum { LARGE_CASE_BYTES = 16 << 10, FIRST_FAILURE_LIMIT = 32, SMALL_SHARE = 12 };

static uint64_t hash_text(const char *text, uint64_t seed) {
  return XXH3_64bits_withSeed(text, strlen(text), seed);
}

static uint64_t hash_case(const Case *test_case) {
  uint64_t hash = 0;
  for (unsigned i = 0; i < test_case->modules->len; i++) {
    const CaseModule *module = test_case->modules->pdata[i];
    hash = hash_text(module->text->str, hash_text(module->name, hash));
  }
  for (unsigned i = 0; i < test_case->steps->len; i++)
    hash = hash_text(steps_line(test_case, i), hash);
  return hash;
}

static size_t module_bytes(const Case *test_case) {
  size_t bytes = 0;
  for (unsigned i = 0; i < test_case->modules->len; i++)
    bytes += ((const CaseModule *)test_case->modules->pdata[i])->text->len;
  return bytes;
}

static bool remember(Search *search, uint64_t hash) {
  return g_hash_table_add(search->tried, g_memdup2(&hash, sizeof hash));
}

Search search_begin(const Case *original, const Criterion *criterion,
                    const ReduceOptions *options) {
  Search search = {.original = original,
                   .best = case_copy(original),
                   .criterion = *criterion,
                   .options = options ? *options : (ReduceOptions){},
                   .tried = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, nullptr),
                   .best_hash = hash_case(original),
                   .failure_limit = FIRST_FAILURE_LIMIT};
  remember(&search, search.best_hash);
  return search;
}

Reduction search_end(Search *search) {
  g_hash_table_unref(search->tried);
  return (Reduction){search->best, !search->stopped, search->trials};
}

bool search_relax(Search *search) {
  Criterion *criterion = &search->criterion;
  const bool relaxed = criterion->relax && criterion->relax(criterion->context);
  criterion->relax = nullptr;
  if (relaxed) {
    g_hash_table_remove_all(search->tried);
    remember(search, search->best_hash);
  }
  return relaxed;
}

static void accept(Search *search, Case *candidate, uint64_t hash) {
  const GPtrArray *header = search->original->header;
  for (unsigned i = 0; i < header->len; i++) {
    const CaseField *field = header->pdata[i];
    case_set_field(candidate, field->key, field->value);
  }
  case_free(search->best);
  search->best = candidate;
  search->best_hash = hash;
  search->successes++;
  if (search->options.progress)
    search->options.progress(candidate, search->trials, search->options.context);
}

bool search_try(Search *search, Case *candidate) {
  g_autoptr(Case) owned = candidate;
  if (!candidate || search->stopped)
    return false;
  // An earlier best case is refused like a failure, so no two passes can undo each other forever.
  uint64_t hash = hash_case(candidate);
  if (!remember(search, hash))
    return hash == search->best_hash;
  const ReduceOptions *options = &search->options;
  search->stopped = options->should_stop && options->should_stop(options->context);
  if (search->stopped)
    return false;
  search->trials++;
  if (!search->criterion.predicate(candidate, search->criterion.context))
    return false;
  accept(search, g_steal_pointer(&owned), hash);
  return true;
}

static bool saves_little(const Search *search, const Case *candidate) {
  const size_t bytes = module_bytes(search->best);
  return module_bytes(candidate) > bytes - bytes / SMALL_SHARE;
}

typedef struct Range {
  unsigned first, count;
} Range;

// Breadth first, so that most of a large case is gone before the search looks closely at any part.
bool search_subsets(Search *search, unsigned count, SearchBuilder *build, void *context) {
  g_autofree bool *chosen = g_new0(bool, count);
  g_autofree Range *queue = g_new(Range, 2 * (size_t)count + 1);
  size_t queued = count ? 1 : 0;
  queue[0] = (Range){0, count};
  const size_t bytes = module_bytes(search->best);
  const bool large = bytes > LARGE_CASE_BYTES;
  for (size_t next = 0, failures = 0; next < queued && !search->stopped; next++) {
    const Range range = queue[next];
    const unsigned trials = search->trials;
    memset(chosen + range.first, true, range.count);
    g_autoptr(Case) candidate = build(chosen, context);
    const bool skipped = search->hasty && (!candidate || saves_little(search, candidate));
    if (!skipped && search_try(search, g_steal_pointer(&candidate))) {
      if (large && module_bytes(search->best) < bytes / 4)
        return true;
      failures = 0;
      continue;
    }
    memset(chosen + range.first, false, range.count);
    failures += search->trials - trials;
    if (failures > search->failure_limit && module_bytes(search->best) > LARGE_CASE_BYTES) {
      search->put_off = true;
      break;
    }
    // The later half goes first: what comes later tends to depend on what comes earlier.
    const unsigned half = range.count / 2;
    if (half && !skipped) {
      queue[queued++] = (Range){range.first + half, range.count - half};
      queue[queued++] = (Range){range.first, half};
    }
  }
  return false;
}
