// The mutations. Each records its edits in the variation, or none if it does not fit the case.
#pragma once

#include "triage/vary/variation.h"

typedef void Mutation(Variation *variation);

// MUTATION(name, how often it is tried against the others)
#define MUTATION_TABLE(MUTATION)                                                                   \
  /* symbols.c */                                                                                  \
  MUTATION(kind, 12)                                                                               \
  MUTATION(definedness, 4)                                                                         \
  MUTATION(value_type, 4)                                                                          \
  MUTATION(linkage, 8)                                                                             \
  MUTATION(property, 6)                                                                            \
  MUTATION(address_space, 5)                                                                       \
  MUTATION(comdat, 5)                                                                              \
  /* users.c */                                                                                    \
  MUTATION(add_user, 14)                                                                           \
  MUTATION(add_sibling, 7)                                                                         \
  MUTATION(attach_user, 7)                                                                         \
  MUTATION(move_constant, 5)                                                                       \
  /* constants.c */                                                                                \
  MUTATION(wrap_constant, 5)                                                                       \
  MUTATION(unwrap_constant, 2)                                                                     \
  MUTATION(swap_constant, 5)                                                                       \
  /* words.c */                                                                                    \
  MUTATION(word, 8)                                                                                \
  MUTATION(flag_behaviour, 4)                                                                      \
  MUTATION(distinct, 3)                                                                            \
  MUTATION(attribute, 6)                                                                           \
  /* code.c */                                                                                     \
  MUTATION(add_instruction, 5)                                                                     \
  MUTATION(call_kind, 5)                                                                           \
  /* entities.c */                                                                                 \
  MUTATION(drop_entity, 7)                                                                         \
  MUTATION(list_item, 4)                                                                           \
  MUTATION(reorder, 4)                                                                             \
  MUTATION(copy_entity, 8)                                                                         \
  MUTATION(splice_donor, 4)                                                                        \
  MUTATION(rename, 2)                                                                              \
  /* steps.c */                                                                                    \
  MUTATION(step_kind, 5)                                                                           \
  MUTATION(step_clause, 7)                                                                         \
  MUTATION(step_operand, 3)                                                                        \
  MUTATION(step_roles, 3)                                                                          \
  MUTATION(repeat_step, 2)                                                                         \
  MUTATION(add_step, 2)                                                                            \
  MUTATION(drop_step, 2)                                                                           \
  MUTATION(copy_module_first, 4)                                                                   \
  MUTATION(link_twin, 2)

#define MUTATION(name, weight) Mutation vary_##name;
MUTATION_TABLE(MUTATION)
#undef MUTATION
