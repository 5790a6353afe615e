#include "campaign/seeds.h"

#include <string.h>

void seeds_add(SeedPool *pool, const Case *test_case) {
  Case bare = *test_case;
  g_autoptr(GPtrArray) no_header = g_ptr_array_new();
  bare.header = no_header;
  g_autoptr(GString) text = g_string_new(nullptr);
  case_print(&bare, text);
  if (text->len < SEED_BYTES)
    memcpy(pool->texts[pool->count++ % SEED_CAPACITY], text->str, text->len + 1);
}

void seeds_favour(SeedPool *pool, const Case *test_case) {
  enum { COPIES = 32 };
  for (unsigned i = 0; i < COPIES; i++)
    seeds_add(pool, test_case);
}

Case *seeds_pick(const SeedPool *pool, Random *random) {
  const char *text = pool->texts[random_below(random, MIN(pool->count, SEED_CAPACITY))];
  return case_parse("a seed", text, strnlen(text, SEED_BYTES), nullptr);
}
