// Inlining may fold and prune as it likes, but the caller must still do what it did. So one path
// through LLVM's result is run, and its stores, calls and return must be those of some path through
// the caller as it was. Only integers and the addresses of globals are followed: a branch on
// anything else can go either way, and whatever cannot be followed counts as agreement.
#pragma once

#include "core/model/world.h"

// How closely the two paths must agree. Each includes those before it.
typedef enum Aspect {
  ASPECT_EFFECTS,
  ASPECT_STORES,    // a store keeps its alignment, its ordering and its custom attachments
  ASPECT_LOCATIONS, // a store or call keeps its debug location, as inlined at the call
  ASPECT_VARIABLES  // no source variable loses all its debug records
} Aspect;

// `call` is in the model, and `result` is LLVM's caller once that call has been inlined.
bool behaviour_agrees(const World *world, const Node *call, const Node *result, Aspect aspect);
