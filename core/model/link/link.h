// Linking, in three parts: which symbols win (resolve.c), moving them (move.c), and merging the
// module flags (flags.c). steps.c puts them together.
#pragma once

#include "core/model/mapper.h"

// One global of the source.
typedef struct Symbol {
  Node *source;
  Node *rival;  // the destination's symbol of that name, unless either is local
  Node *comdat; // the source's
  bool wanted;  // its definition is to be moved
  bool was_defined;
  bool renews_rival;             // its declaration, though not its definition, replaces the rival
  Node *result;                  // what its uses come to refer to
  Node *private_copy;            // what aliases refer to, if the definition is not wanted
  Node *declaration;             // of it, if one has been made
  struct Symbol *next_in_comdat; // the linkonce members, which come along with any member
} Symbol;

typedef struct Link {
  World *world;
  Node *destination, *source;
  bool only_needed, override;
  bool pulls_in_lazily; // the Linker does; a bare IRMover takes only what it is given
  bool for_alias;       // an aliasee or a resolver is being mapped
  bool bodies_done;     // references no longer bring anything in
  GHashTable *symbols;  // by source global, and the first linkonce member by source comdat
  NameIndex names;      // the destination's globals
  NameIndex comdats;    // and its comdats
  NodeList wanted;      // source globals, in the order found
  NodeList arrivals;    // new globals, which join the destination at the end
  NodeList unmapped;    // those of them whose references are still the source's
  NodeList losers;      // a destination global, then its replacement
  Mapper mapper;
} Link;

// Predicts that the link fails, and returns false.
bool link_fail(Link *link, const DueError *error);

Symbol *link_symbol(const Link *link, const Node *global);
Symbol *link_add_symbol(Link *link, Node *global);
void link_want(Link *link, Symbol *symbol);

// Each returns false if the link fails.
bool link_resolve(Link *link);
bool link_move(Link *link);
bool link_merge_flags(Link *link, bool destination_was_empty);

// Wants the linkonce members of a symbol's comdat that would win.
void link_want_comdat_of(Link *link, const Symbol *symbol);

// After the move: other modules may depend on the names of the source's structs, or watch its
// arrays.
void link_note_bystanders(Link *link);

// Whether the linker would make one type of the two.
bool types_merge(Graph *graph, Node *left, Node *right);
