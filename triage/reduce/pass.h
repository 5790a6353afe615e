// A pass is one kind of edit to the modules, and the places where it can be made. Which of those
// edits keep the defect is for the search to find out.
#pragma once

#include "triage/reduce/edit.h"
#include "triage/reduce/search.h"
#include "triage/reduce/syntax.h"

// Names of metadata that mean nothing to LLVM.
#define PLAIN_ATTACHMENT "!note"
#define PLAIN_NAMED_METADATA "!named"

typedef struct Site {
  Statement *statement;
  Token *token; // the statement's first, unless the pass is for tokens
  unsigned variant;
  GHashTable *plan; // see Pass.plan
} Site;

typedef struct Pass {
  bool for_tokens; // rather than for statements
  // Fills a table, by direct keys, with what the sites must agree on. May be NULL.
  void (*plan)(Outline *outline, unsigned variant, GHashTable *plan);
  bool (*fits)(Site site);
  void (*apply)(Outline *outline, Site site);
  uint64_t (*group)(Site site); // sites with equal results are edited together; may be NULL
  unsigned extra_variants;      // the pass is run for variant 0 and for as many more
  bool removes;                 // so statements that steps name are tried apart from the others
  bool then_singly;             // after the groups, each site is tried alone
} Pass;

// Keeps the outline of the best case from one pass to the next.
typedef struct Editor {
  Search *search;
  Outline *outline; // or NULL
  uint64_t outline_hash;
  bool typed_pointers; // the original case has them
} Editor;

void pass_run(Editor *editor, const Pass *pass);
// The outline's case with the pass applied at every site or, given a token, at its group's. NULL
// if it fits nowhere.
Case *pass_apply(Outline *outline, const Pass *pass, unsigned variant, const Token *only);

// Parts that many passes are made of.
void pass_drop_statement(Outline *outline, Site site);
uint64_t pass_one_group(Site site);
uint64_t pass_token_group(Site site);
uint64_t pass_name_group(Site site); // of the statement's symbol
// The plainest instruction that has a result of this type.
const char *pass_plain_source(Outline *outline, const Token *type);

// entities.c
extern const Pass drop_entities, drop_orphans, drop_bodies, empty_bodies, bypass_definitions,
    merge_globals;
// code.c
extern const Pass drop_blocks, drop_instructions, drop_terminators, straighten_branches,
    merge_blocks;
// signatures.c
extern const Pass drop_parameters, drop_results, drop_call_types, load_parameters;
// constants.c
extern const Pass zero_values, hoist_constants, drop_elements, drop_shared_fields, unwrap_globals,
    name_constants;
// types.c
extern const Pass simplify_types, hoist_types, drop_type_fields;
// decorations.c
extern const Pass drop_decoration_kinds, drop_decorations;
// metadata.c
extern const Pass drop_debug_info, drop_attachment_kinds, drop_attachments, drop_field_kinds,
    drop_node_references, drop_node_operands, plain_metadata_names, plain_nodes, flatten_tuples;
// carriers.c
extern const Pass move_constants, copy_constants, move_types, move_attachments, move_nodes,
    move_locations, plain_sources;
// globals.c
extern const Pass plain_globals, internalize_globals;
// choices.c
extern const Pass plain_words, plain_literals, plain_numbers, plain_exits;
// tidy.c
enum { SORT_BY_KIND_AND_SHAPE, SORT_BY_KIND };
extern const Pass inline_definitions, sort_entities, renumber_definitions;
// names.c
extern const Pass separate_namesakes, plain_intrinsics, rename_symbols, drop_entry_labels,
    rename_strings;
