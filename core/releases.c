#include "core/releases.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

// Sets of releases, with a bit for each.
#define FROM(release) (UINT64_MAX << (release))
#define UNTIL(release) (~FROM((release) + 1))

static const struct {
  const char *name, *reason, *probe;
  size_t name_length;
  uint64_t releases;
  bool is_syntax;
} rows[TRAIT_COUNT] = {
#define SYNTAX(ID, releases, reason, probe) {#ID, reason, probe, sizeof #ID - 1, releases, true},
#define BEHAVIOUR(ID, releases, reason, probe)                                                     \
  {#ID, reason, probe, sizeof #ID - 1, releases, false},
    SYNTAX_TABLE(SYNTAX) BEHAVIOUR_TABLE(BEHAVIOUR)};

Traits traits_of_release(unsigned release) {
  Traits traits;
  for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
    traits.has[trait] = rows[trait].releases >> MIN(release, 63) & 1;
  return traits;
}

void traits_intersect(Traits *traits, const Traits *other) {
  for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
    traits->has[trait] &= other->has[trait];
}

bool trait_is_syntax(Trait trait) {
  return rows[trait].is_syntax;
}

const char *trait_reason(Trait trait) {
  return rows[trait].reason;
}

const char *trait_probe(Trait trait) {
  return rows[trait].probe;
}

Trait trait_named(const char *name, size_t length) {
  for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
    if (rows[trait].name_length == length && memcmp(rows[trait].name, name, length) == 0)
      return trait;
  g_error("no trait is called %.*s", (int)length, name);
}
