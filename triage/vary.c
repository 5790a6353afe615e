#include "triage/vary.h"

#include "triage/vary/mutations.h"

enum { MAX_MUTATIONS = 4, MAX_TRIES = 40, ANOTHER_PERCENT = 40 };

static const struct {
  Mutation *apply;
  unsigned weight;
} mutations[] = {
#define MUTATION(name, weight) {vary_##name, weight},
    MUTATION_TABLE(MUTATION)
#undef MUTATION
};

static Mutation *pick_mutation(Random *random) {
  unsigned total = 0;
  for (unsigned i = 0; i < G_N_ELEMENTS(mutations); i++)
    total += mutations[i].weight;
  unsigned index = 0;
  for (unsigned left = random_below(random, total); left >= mutations[index].weight; index++)
    left -= mutations[index].weight;
  return mutations[index].apply;
}

static size_t text_size(const Case *test_case) {
  size_t size = 0;
  for (unsigned i = 0; i < test_case->modules->len; i++)
    size += ((const CaseModule *)test_case->modules->pdata[i])->text->len;
  for (unsigned i = 0; i < test_case->steps->len; i++)
    size += strlen(steps_line(test_case, i));
  return size;
}

// Returns NULL if none fits. Without a `wanted` mutation, they are picked by weight.
static Case *mutate(const Case *source, const Case *donor, Mutation *wanted, Random *random) {
  g_autoptr(Variation) variation = variation_new(source, donor, random);
  for (unsigned i = 0; i < MAX_TRIES; i++) {
    Mutation *mutation = wanted ? wanted : pick_mutation(random);
    mutation(variation);
    Case *result = variation_finish(variation);
    if (result)
      return result;
  }
  return nullptr;
}

// Drops entities to pay for what a mutation added. Frees the variant if it stays too large.
static Case *within_bounds(Case *variant, const Case *original, Random *random) {
  size_t max_bytes = MAX(text_size(original), VARY_MAX_BYTES);
  for (unsigned i = 0; variant && text_size(variant) > max_bytes; i++) {
    g_autoptr(Case) large = variant;
    variant = i < MAX_MUTATIONS ? mutate(large, nullptr, vary_drop_entity, random) : nullptr;
  }
  if (variant && variant->steps->len > MAX(original->steps->len, VARY_MAX_STEPS))
    g_clear_pointer(&variant, case_free);
  return variant;
}

Case *case_vary(const Case *original, const Case *donor, Random *random) {
  Case *variant = nullptr;
  for (unsigned i = 0; i < MAX_MUTATIONS; i++) {
    if (variant && !random_percent(random, ANOTHER_PERCENT))
      break;
    Case *next = mutate(variant ? variant : original, donor, nullptr, random);
    next = within_bounds(next, original, random);
    if (next) {
      case_free(variant);
      variant = next;
    }
  }
  if (!variant) {
    variant = case_copy(original);
    g_ptr_array_set_size(variant->header, 0);
  }
  return variant;
}
