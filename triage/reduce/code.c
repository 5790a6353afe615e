// Passes over blocks and instructions. A block that loses its predecessors is still valid.
#include "triage/reduce/pass.h"

static bool is_later_block(Site site) {
  return site.statement->kind == STATEMENT_LABEL && site.statement[-1].terminates;
}

const Pass drop_blocks = {.fits = is_later_block, .apply = pass_drop_statement, .removes = true};

// A pad can go only when nothing unwinds to it.
static bool is_removable(Site site) {
  const Statement *statement = site.statement;
  if (syntax_has_opcode(statement, "landingpad catchpad cleanuppad "))
    return !statement->block->symbol->uses;
  return statement->kind == STATEMENT_RECORD ||
         (statement->kind == STATEMENT_INSTRUCTION && !statement->terminates);
}

const Pass drop_instructions = {
    .fits = is_removable, .apply = pass_drop_statement, .removes = true};

static bool does_more_than_exit(Site site) {
  return site.statement->terminates && !token_is(site.token, "unreachable") &&
         !(token_is(site.token, "ret") && token_is(site.statement->end - 1, "void"));
}

static void make_exit(Outline *outline, Site site) {
  edit_jump(outline, site.statement, nullptr);
}

const Pass drop_terminators = {.fits = does_more_than_exit, .apply = make_exit};

static Token *chosen_edge(Site site) {
  const Statement *terminator = site.statement;
  bool is_plain = token_is(site.token, "br") && token_is(site.token + 1, "label");
  if (!terminator->terminates || is_plain ||
      (site.variant && syntax_has_opcode(terminator, "invoke ")))
    return nullptr;
  unsigned skipped = 0;
  for (Token *token = terminator->first; token < terminator->end; token++)
    if (syntax_is_edge(token) && skipped++ == site.variant)
      return token;
  return nullptr;
}

static bool has_choice(Site site) {
  return chosen_edge(site) != nullptr;
}

static void straighten(Outline *outline, Site site) {
  edit_jump(outline, site.statement, chosen_edge(site));
}

const Pass straighten_branches = {.fits = has_choice, .apply = straighten, .extra_variants = 2};

// Joins a block to the one before it, whose terminator is dropped wherever it led.
static void merge_block(Outline *outline, Site site) {
  Statement *label = site.statement;
  Statement *terminator = label - 1;
  if (syntax_has_opcode(terminator, "invoke "))
    edit_cut(outline, edit_invoke_to_call(outline, terminator), terminator->end);
  else
    edit_drop(outline, terminator);
  label->dropped = true;
  label->symbol->forward = symbol_resolve(terminator->block->symbol);
  edit_kill(outline, label->symbol);
  for (Statement *head = label + 1; syntax_has_opcode(head, "phi landingpad catchpad cleanuppad ");
       head++)
    edit_drop(outline, head);
}

const Pass merge_blocks = {.fits = is_later_block, .apply = merge_block, .removes = true};
