#include "core/witness.h"

#include "core/graph.h"

#include <glib.h>

WitnessString witness_keep(Witness *witness, const char *text) {
  if (!text || !*text)
    return 0;
  size_t at = 1;
  for (; at <= witness->string_bytes; at += strlen(witness->strings + at) + 1)
    if (strcmp(witness->strings + at, text) == 0)
      return (WitnessString)at;
  const size_t size = strlen(text) + 1;
  witness->is_full |= at + size > sizeof witness->strings;
  if (witness->is_full)
    return 0;
  memcpy(witness->strings + at, text, size);
  witness->string_bytes += (uint16_t)size;
  return (WitnessString)at;
}

char *witness_describe(const Witness *witness) {
  static const char *const claims[] = {
      "",
      "null",
      "present",
      "kept",
      "kind",
      "field",
      "number",
      "storage",
      "count",
      "text",
      "type",
      "same",
      "differs",
      "owned",
      "alive",
      "fits",
      "strict",
      "canonical",
      "verifies",
      "succeeds",
      "fails",
      "returns",
      "no-leak",
      "no-overflow",
      "no-write-after-free",
      "no-use-after-free",
      "no-wild-pointer",
  };
  G_STATIC_ASSERT(G_N_ELEMENTS(claims) == CLAIM_KIND_COUNT);
  GString *out = g_string_new(witness_string(witness, witness->path.root));
  for (const Hop *hop = witness->hops; hop < witness->hops + witness->path.length; hop++) {
    g_string_append_printf(out, ", %s ",
                           role_name(hop->role == ROLE_COUNT ? ROLE_TYPE : hop->role));
    if (hop->name)
      g_string_append(out, witness_string(witness, hop->name));
    else
      g_string_append_printf(out, "%u", hop->index);
  }
  g_string_append(out, out->len && witness->claim.kind ? ": " : "");
  return g_string_free(g_string_append(out, claims[witness->claim.kind]), false);
}
