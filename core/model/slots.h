// Value handles and maps: how they follow a value, and what they forbid.
#pragma once

#include "core/model/world.h"

// Tell the handles and maps that hold a value of its replacement, or of its end.
void slots_follow(World *world, Node *old, Node *replacement);
void slots_forget(World *world, Node *value);

// LLVM may keep, rebuild or free this constant, so only a tracking handle to it is predictable.
void slots_lose_track(World *world, const Node *constant);

// Refuses if a slot that cannot cope with deletion holds anything for which `dies` is true, or any
// compound constant, since those may be freed by every step that replaces or deletes.
typedef bool Doomed(const Node *value, const void *context);
bool check_nothing_pinned(World *world, Doomed *dies, const void *context);
// A Doomed for the node that is its context and all inside it; for nothing if that is NULL.
bool is_inside(const Node *value, const void *ancestor);

// Refuses if a map keyed by functions would get another kind of key.
bool check_keys_fit(World *world, const Node *old, const Node *replacement);

Node *slot_new(World *world, Kind kind, Code code, const char *name);
void map_append(Graph *graph, Node *map, Node *key, Node *value);
Memo *map_memo(const World *world, const Node *map);

// Brings the maps that a step has changed into the order in which LLVM's are described.
void slots_tidy(World *world);
