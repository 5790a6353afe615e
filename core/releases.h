// Which of the traits in core/trait_table.h an LLVM has.
#pragma once

#include "core/trait_table.h"

#include <stddef.h>

typedef enum Trait {
#define TRAIT(ID, releases, reason, probe) TRAIT_##ID,
  SYNTAX_TABLE(TRAIT) BEHAVIOUR_TABLE(TRAIT)
#undef TRAIT
      TRAIT_COUNT
} Trait;

typedef struct Traits {
  bool has[TRAIT_COUNT];
} Traits;

// A release that is newer than the table has the traits of the newest one in it.
Traits traits_of_release(unsigned release);
// Keeps those that `other` has too.
void traits_intersect(Traits *traits, const Traits *other);

bool trait_is_syntax(Trait trait);
const char *trait_reason(Trait trait);
const char *trait_probe(Trait trait);
// The trait with that ID, which must exist. The name need not be terminated.
Trait trait_named(const char *name, size_t length);
