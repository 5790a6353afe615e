// What the commands that list and show findings need beyond results/store.h.
#pragma once

#include "results/store.h"

typedef struct FindingSummary {
  int64_t id;
  int64_t duplicate_of; // or 0
  const char *signature;
  const char *symptom, *known, *report; // or NULL
  ChangeKind change;
  const char *oracle;
  const char *llvm; // the name of the target that the best case ran on
  Mark mark;
  const char *url; // or NULL
  Reproducibility reproducibility;
  bool reduced;
  uint64_t count;
  double first_seen_s;
} FindingSummary;

typedef struct FindingList {
  GArray *items; // of FindingSummary: those that are not known first, then by id
  GStringChunk *strings;
} FindingList;

// All findings, duplicates too. They are read at once, so a slow consumer never makes a campaign
// wait.
FindingList *store_list(Store *store, GError **error);
void finding_list_free(FindingList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FindingList, finding_list_free)

// New or reported, not ignored or fixed.
bool mark_is_open(Mark mark);
bool mark_parse(const char *name, Mark *mark);

// What a reproducibility means for whoever replays the case, in plain words.
const char *reproducibility_meaning(Reproducibility reproducibility);

typedef struct TargetResult {
  char *name;
  char *build; // what tells it from other results of this name: a version or a fingerprint; or NULL
  bool stock;  // the name is a release's number
  TargetVerdict verdict;
} TargetResult;

// A finding's TargetResults, oldest release first. Builds of one name that agree make one result.
GArray *store_verdicts(Store *store, int64_t id, GError **error);

// Reads an id as the user typed it.
bool finding_id_parse(const char *text, int64_t *id, GError **error);
