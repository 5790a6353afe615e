// The kinds of things that a case holds: its steps and their keywords, and the keywords, intrinsics
// and metadata kinds of its IR. Names, numbers, types and the words that all IR needs are left out.
// What is still there after reduction is what a defect needs.
#pragma once

#include "core/case.h"

// Sorted words with spaces between them, for the case that got the verdict. The step that fails
// is not named, since the symptom has its family; its pass is, if the symptom does not have it. The
// caller frees the result.
char *ingredients_of(const Case *test_case, const Verdict *verdict);

// Whether each word of `part` is in `whole`.
bool ingredients_include(const char *whole, const char *part);
// Whether a reduced case with the ingredients `found` shows the defect that needs those of
// `defect`: it has them all, and at most half as many more, which reduction may have left over.
bool ingredients_match(const char *found, const char *defect);
// The same, for a known defect that has this symptom. One that names a frame or a message of LLVM's
// says so much that any number of further ingredients will do.
bool ingredients_explain(const char *symptom, const char *found, const char *defect);
unsigned ingredients_count(const char *ingredients);
// Cuts a header's list at each "|". There is always one alternative at least, which may be empty.
GStrv ingredients_split_alternatives(const char *list);

// A set of ingredients as a Bloom filter, for the fuzzing loop. All zeros is the empty set.
typedef struct IngredientFilter {
  uint64_t bits[32];
} IngredientFilter;

IngredientFilter ingredient_filter_of_case(const Case *test_case);
// Takes the result of ingredients_of, and leaves out what only a reduced case has.
IngredientFilter ingredient_filter_of_words(const char *ingredients);
// May be true by chance.
bool ingredient_filter_includes(const IngredientFilter *whole, const IngredientFilter *part);
