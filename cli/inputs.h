// What several commands start from: the --llvm targets, and a CASE|ID argument.
#pragma once

#include "cli/command.h"
#include "core/case.h"
#include "results/store.h"
#include "targets/target.h"

// A case file, or the stored case of a finding.
typedef struct Subject {
  Case *test_case;
  Finding *finding; // NULL for a file
} Subject;

// Whether the argument is a number that names no file.
bool subject_is_id(const char *argument);
// The finding, with its case for the last --llvm that has one, else with its best.
Finding *inputs_fetch(const Invocation *invocation, Store *store, int64_t id, GError **error);
// Reads the case or the engine's input of that name, else fetches the finding with that id.
Subject *subject_read(const Invocation *invocation, const char *argument, GError **error);
// A copy of the subject; of a finding, with its case for that target if it has one.
Subject *subject_for_target(const Invocation *invocation, const Subject *subject,
                            const Target *target, GError **error);
// The stored signature, else the header's, else NULL.
const char *subject_signature(const Subject *subject);
void subject_free(Subject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subject, subject_free)

// The --llvm targets in the order given, each once; the array owns them. Without --llvm it holds
// one: the stored target if `subject` (which may be NULL) is a finding, else the newest found.
// A stored target must be a stock release or one that this user has added.
GPtrArray *inputs_find_targets(const Invocation *invocation, const Subject *subject,
                               GError **error);
bool inputs_load(const GPtrArray *targets, GError **error);
// inputs_find_targets, then inputs_load.
GPtrArray *inputs_load_targets(const Invocation *invocation, const Subject *subject,
                               GError **error);

// inputs_load_targets, once for all subjects that need the same adapters. The cache owns them.
GHashTable *target_cache_new();
const GPtrArray *target_cache_load(GHashTable *cache, const Invocation *invocation,
                                   const Subject *subject, GError **error);

// Orders an array of targets by release, for g_ptr_array_sort.
int inputs_older_first(gconstpointer first, gconstpointer second);
