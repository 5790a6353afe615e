#include "campaign/scoreboard.h"

#include "runner/worker.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

Scoreboard *scoreboard_new() {
  Scoreboard *scoreboard = shared_memory_new(sizeof(Scoreboard));
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&scoreboard->lock, &attributes);
  return scoreboard;
}

void scoreboard_free(Scoreboard *scoreboard) {
  shared_memory_free(scoreboard, sizeof(Scoreboard));
}

// A count rises only after its entry is complete, so a holder that died leaves nothing to repair.
void scoreboard_lock(Scoreboard *scoreboard) {
  if (pthread_mutex_lock(&scoreboard->lock) == EOWNERDEAD)
    pthread_mutex_consistent(&scoreboard->lock);
}

void scoreboard_unlock(Scoreboard *scoreboard) {
  pthread_mutex_unlock(&scoreboard->lock);
}

static uint64_t kind_of(const Hit *hit) {
  return XXH3_64bits_withSeed(hit->symptom, strlen(hit->symptom),
                              (uint64_t)hit->target << 8 | hit->change);
}

#define FOR_PATTERNS(pattern, scoreboard, wanted_kind)                                             \
  for (Pattern * (pattern) = (Pattern *)(scoreboard)->patterns,                                    \
                 *pattern##_end = (pattern) + (scoreboard)->pattern_count;                         \
       (pattern) != pattern##_end; (pattern)++)                                                    \
    if ((pattern)->kind == (wanted_kind))

// In a crowded table, unlike hits share a bucket.
static Bucket *bucket_of(Scoreboard *scoreboard, uint64_t key) {
  enum { MOST_PROBES = 64 };
  Bucket *bucket = nullptr;
  for (uint64_t i = 0; i < MOST_PROBES; i++) {
    bucket = &scoreboard->buckets[((key >> 1) + i) % SCOREBOARD_BUCKETS];
    uint64_t found = 0;
    if (atomic_compare_exchange_strong(&bucket->key, &found, key) || found == key)
      break;
  }
  return bucket;
}

Sorting scoreboard_sort(Scoreboard *scoreboard, const Hit *hit, const IngredientFilter *filter) {
  const uint64_t kind = kind_of(hit);
  uint64_t key = XXH3_64bits_withSeed(hit->place, strlen(hit->place), kind);
  const Pattern *largest = nullptr;
  FOR_PATTERNS(pattern, scoreboard, kind) {
    if (!ingredient_filter_includes(filter, &pattern->filter))
      continue;
    key = XXH3_64bits_withSeed(&pattern->filter, sizeof pattern->filter, key);
    if (!largest || strlen(pattern->ingredients) > strlen(largest->ingredients))
      largest = pattern;
  }
  return (Sorting){bucket_of(scoreboard, key | 1), largest};
}

void scoreboard_count(const Sorting *sorting) {
  sorting->bucket->hits++;
  StoredFinding *finding = sorting->bucket->finding;
  if (!finding && sorting->pattern)
    finding = sorting->pattern->finding;
  if (finding)
    finding->count++;
}

bool scoreboard_has_symptom(const Scoreboard *scoreboard, const Hit *hit) {
  const uint64_t kind = kind_of(hit);
  FOR_PATTERNS(pattern, scoreboard, kind)
    return true;
  return false;
}

const Pattern *scoreboard_find_pattern(const Scoreboard *scoreboard, const Hit *hit,
                                       const char *ingredients) {
  const uint64_t kind = kind_of(hit);
  const Pattern *wider = nullptr;
  FOR_PATTERNS(pattern, scoreboard, kind) {
    if (!pattern->is_known && ingredients_match(ingredients, pattern->ingredients))
      return pattern;
    if (!pattern->is_known && !wider && ingredients_match(pattern->ingredients, ingredients))
      wider = pattern;
  }
  return wider;
}

StoredFinding *scoreboard_find_finding(Scoreboard *scoreboard, const Hit *hit,
                                       const char *signature) {
  for (StoredFinding *finding = scoreboard->findings;
       finding < scoreboard->findings + scoreboard->finding_count; finding++)
    if (finding->target == hit->target && finding->change == hit->change &&
        strcmp(finding->signature, signature) == 0)
      return finding;
  return nullptr;
}

void scoreboard_add_pattern(Scoreboard *scoreboard, const Hit *hit, const char *signature,
                            const char *ingredients, bool is_known) {
  const uint64_t kind = kind_of(hit);
  FOR_PATTERNS(pattern, scoreboard, kind)
    if (strcmp(pattern->signature, signature) == 0 &&
        ingredients_include(ingredients, pattern->ingredients))
      return;
  if (scoreboard->pattern_count == SCOREBOARD_PATTERNS) {
    if (!scoreboard->lacks_patterns)
      fprintf(stderr,
              "irshake: a campaign can tell only %d sets of ingredients apart, so from here on a "
              "defect may be stored twice, or hide another with its symptom; use a new --db, or "
              "fewer --llvm\n",
              SCOREBOARD_PATTERNS);
    scoreboard->lacks_patterns = true;
    return;
  }
  Pattern *pattern = &scoreboard->patterns[scoreboard->pattern_count];
  *pattern = (Pattern){
      .kind = kind, .filter = ingredient_filter_of_words(ingredients), .is_known = is_known};
  g_strlcpy(pattern->signature, signature, sizeof pattern->signature);
  g_strlcpy(pattern->ingredients, ingredients, sizeof pattern->ingredients);
  scoreboard->pattern_count++;
}

StoredFinding *scoreboard_add_finding(Scoreboard *scoreboard, const StoredFinding *finding) {
  if (scoreboard->finding_count == SCOREBOARD_FINDINGS)
    return nullptr;
  StoredFinding *added =
      memcpy(&scoreboard->findings[scoreboard->finding_count], finding, sizeof *finding);
  scoreboard->finding_count++;
  return added;
}

void scoreboard_link_patterns(Scoreboard *scoreboard, const Hit *hit, StoredFinding *finding) {
  const uint64_t kind = kind_of(hit);
  FOR_PATTERNS(pattern, scoreboard, kind)
    if (strcmp(pattern->signature, finding->signature) == 0)
      pattern->finding = finding;
}
