// Linking: which comdats win (comdats.c) and which symbols (resolve.c), what a symbol takes from
// both modules (properties.c), moving the winners (move.c), joining appending arrays (append.c),
// and merging the module flags (flags.c). steps.c calls them in turn, and symbols.c and types.c
// serve them all.
//
// The quotations in the rules are from LangRef.
#pragma once

#include "core/model/mapper.h"

typedef enum Winner { DESTINATION, SOURCE, BOTH, NEITHER } Winner;

// One global of the source.
typedef struct Symbol {
  Node *source;
  Node *rival;  // the destination's symbol of that name, unless either is local
  Node *comdat; // the source's
  bool wanted;  // its definition is to be moved
  bool was_defined;
  bool is_discarded;             // with its comdat
  bool renews_rival;             // its declaration, though not its definition, replaces the rival
  Node *result;                  // what its uses come to refer to
  Node *private_copy;            // what aliases refer to, if the definition is not wanted
  Node *declaration;             // of it, if one has been made
  struct Symbol *next_in_comdat; // the members come as a unit
} Symbol;

typedef struct Link {
  World *world;
  Node *destination, *source;
  bool only_needed, override;
  bool pulls_in_lazily; // the Linker does; a bare IRMover takes only what it is given
  bool for_alias;       // an aliasee or a resolver is being mapped
  bool bodies_done;     // references no longer bring anything in
  GHashTable *symbols;  // by source global, and the first member by source comdat
  NameIndex names;      // the destination's globals
  NameIndex comdats;    // and its comdats
  NodeList wanted;      // source globals, in the order found
  NodeList arrivals;    // new globals, which join the destination at the end
  NodeList unmapped;    // those of them whose references are still the source's
  NodeList losers;      // a destination global, then its replacement
  NodeList discarded;   // destination globals whose definitions go
  Mapper mapper;
} Link;

// Predicts that the link fails, and returns false.
bool link_fail(Link *link, const DueError *error);

// The global among `names` that has this one's name, unless either is local; or NULL.
Node *link_rival_of(const NameIndex *names, const Node *global);
Symbol *link_symbol(const Link *link, const Node *global);
Symbol *link_add_symbol(Link *link, Node *global);
void link_want(Link *link, Symbol *symbol);

// Each returns false if the link fails.
bool link_resolve(Link *link);
bool link_move(Link *link);
bool link_merge_flags(Link *link, bool destination_was_empty);

// Whether a symbol's definition comes along, now that something refers to it.
bool link_takes_definition(Link *link, Symbol *symbol);
// Adds a new global to the arrivals.
void link_arrive(Link *link, const Symbol *symbol, Node *global, bool replaces_rival);

// What the uses of a symbol refer to, if it or its rival is an appending array.
Node *link_append(Link *link, Symbol *symbol);
// Takes out of the destination's lists the entries that are keyed on `discarded` globals.
void link_drop_orphaned_structors(Link *link);

// Which of two definitions of one name stays. `rival` may be NULL.
Winner link_pick_symbol(const Link *link, const Node *source, const Node *rival);
uint64_t link_size_of(const Link *link, const Node *module, const Node *variable);

// Leaves each source comdat's Winner in `winners`, and drops the members of those that it replaces.
bool link_resolve_comdats(Link *link, GHashTable *winners);
// Enters a symbol among the members of its comdat, or discards it with that.
void link_join_comdat(Link *link, Symbol *symbol, Winner comdat_winner);
// Wants the other members of the comdat of a symbol that is linked.
void link_want_comdat_of(Link *link, const Symbol *symbol);

// Gives a symbol and its rival what holds whichever of them wins.
void link_merge_properties(Link *link, const Symbol *symbol);
// After the move: what the code that has arrived means for a rival that stays.
void link_honour_references(Link *link, const Symbol *symbol);

// After the move: other modules may depend on the names of the source's structs, or watch its
// arrays.
void link_note_bystanders(Link *link);

// Whether the linker would make one type of the two.
bool types_merge(Graph *graph, Node *left, Node *right);
