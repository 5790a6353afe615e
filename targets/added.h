// The targets that the user has named: a small file for each in the configuration folder.
#pragma once

#include "targets/target.h"

typedef struct TargetDefinition {
  const char *llvm;   // a major version, an install prefix or a build tree
  const char *source; // the monorepo's root or its llvm/ folder, or NULL
  bool assertions, coverage;
} TargetDefinition;

// Builds and loads the target, and only then saves it under the name. A name that is taken by
// another definition is an error.
Target *target_add(const char *name, const TargetDefinition *definition, GError **error);
bool target_remove(const char *name, GError **error);

// In no particular order.
GPtrArray *added_names(GError **error);
bool added_exists(const char *name);
Target *added_read(const char *name, GError **error);
