// A pass is one kind of edit to the modules, and the places where it can be made. Which of those
// edits keep the defect is for the search to find out.
#pragma once

#include "triage/reduce/edit.h"
#include "triage/reduce/search.h"
#include "triage/reduce/syntax.h"

typedef struct Site {
  Statement *statement;
  Token *token; // the statement's first, unless the pass is for tokens
  unsigned variant;
} Site;

typedef struct Pass {
  bool for_tokens; // rather than for statements
  bool (*fits)(Site site);
  void (*apply)(Outline *outline, Site site);
  uint64_t (*group)(Site site); // sites with equal results are edited together; may be NULL
  unsigned extra_variants;      // the pass is run for variant 0 and for as many more
  bool removes;                 // so statements that steps name are tried apart from the others
} Pass;

// Keeps the outline of the best case from one pass to the next.
typedef struct Editor {
  Search *search;
  Outline *outline; // or NULL
  uint64_t outline_hash;
} Editor;

void pass_run(Editor *editor, const Pass *pass);

// Parts that many passes are made of.
void pass_drop_statement(Outline *outline, Site site);
uint64_t pass_one_group(Site site);

// entities.c
extern const Pass drop_entities, drop_orphans, drop_bodies, empty_bodies, bypass_definitions,
    merge_globals;
// code.c
extern const Pass drop_blocks, drop_instructions, drop_terminators, straighten_branches,
    merge_blocks;
// signatures.c
extern const Pass drop_parameters, drop_results;
// constants.c
extern const Pass zero_values, hoist_constants, drop_elements, drop_shared_fields, simplify_types;
// decorations.c
extern const Pass drop_decoration_kinds, drop_decorations;
// metadata.c
extern const Pass drop_debug_info, drop_attachment_kinds, drop_attachments, drop_field_kinds,
    drop_node_references, drop_node_operands;
// tidy.c
extern const Pass inline_definitions, shorten_names, shorten_strings, renumber_definitions;
