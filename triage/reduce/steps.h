// Reductions of the steps. A module goes with the last step that loads it.
#pragma once

#include "core/step.h"
#include "triage/reduce/search.h"

// Drops steps, together with the later ones that need what they made.
void steps_drop(Search *search);
// Drops a step that copies or moves something, and has later steps use the original.
void steps_bypass(Search *search);
// Drops clauses and repeated operands, shortens paths and makes replacements null.
void steps_simplify(Search *search);

// Adds steps to a case, but for those that need a module, a symbol or a slot that a step which was
// left out would have made.
typedef struct StepWriter StepWriter;
StepWriter *steps_writer_new(Case *into);
void steps_write(StepWriter *writer, const char *line, bool keep);
void steps_writer_free(StepWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StepWriter, steps_writer_free)

// Gives `result` the modules of `source` that its steps load, in that order. If it has no steps,
// frees it and returns NULL.
Case *steps_with_modules(Case *result, const Case *source);

// A copy of the case with `step` in place of one of its own, or NULL.
Case *steps_replaced(const Case *source, unsigned index, const Step *step);
// Tries the best case with `step` in place of one of its own. Returns whether the case changed.
bool steps_try_replacing(Search *search, unsigned index, const Step *step);

bool steps_names_module(const StepOperand *operand);
// The length of the name of the module or the slot that the operand starts with, or 0.
unsigned steps_root_length(const StepOperand *operand);

static inline const char *steps_line(const Case *test_case, unsigned index) {
  return ((const CaseStep *)test_case->steps->pdata[index])->text;
}
