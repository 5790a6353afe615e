// Moves the steps toward one form: the plainest calls, in a fixed order, with fixed names.
#pragma once

#include "triage/reduce/search.h"

// Replaces a step with its plainest relative, and a load of an empty module with `new`.
void step_forms_choose(Search *search);
// Replaces a path or a constant in a step with a global, or else with a new initializer.
void step_forms_name_operands(Search *search);
// Edits a module and the last step together. move-globals also takes a constant's new carrier. A
// mapping then maps one variable's initializer, and a link leaves a global behind for its linkage,
// not for only-needed.
void step_forms_move_into_modules(Search *search);
// Has a last link take the larger module into the smaller one.
void step_forms_turn_links(Search *search);
// Makes the modules first, in the order of their use. Renames them, the slots and new symbols.
void step_forms_arrange(Search *search);
