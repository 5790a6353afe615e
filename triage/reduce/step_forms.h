// Moves the steps toward one form: the plainest calls, in a fixed order, with fixed names.
#pragma once

#include "triage/reduce/search.h"

// Replaces a step with its plainest relative, and a load of an empty module with `new`.
void step_forms_choose(Search *search);
// Replaces a path or a constant in a step with the name of a global.
void step_forms_name_operands(Search *search);
// Has a last step that maps a node or a function map only a constant of theirs.
void step_forms_map_constant(Search *search);
// Has a last link take the larger module into the smaller one.
void step_forms_turn_links(Search *search);
// Makes the modules first, in the order of their use. Renames them, the slots and new symbols.
void step_forms_arrange(Search *search);
