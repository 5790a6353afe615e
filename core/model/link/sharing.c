// What a link does to the structs and arrays of the context, which other modules may use too.
#include "core/model/erase.h"
#include "core/model/link/link.h"
#include "core/model/replace.h"
#include "core/model/slots.h"
#include "core/model/values.h"

// A Doomed. The link destroys its source, and LLVM has made no uses for a lazy module yet.
static bool is_in_source_or_lazy(const Node *user, const void *source) {
  const Node *module = node_enclosing(user, KIND_MODULE);
  return module == source || (module && module->standing);
}

// The linker may free an array that only metadata or a handle holds. Whether it does depends on
// dead constants, which the model cannot see.
static bool may_free_watched_array(const Link *link) {
  const Graph *graph = &link->world->graph;
  for (uint32_t i = 0; i < graph->bucket_count; i++)
    for (const Node *node = graph->buckets[i]; node; node = node->next_in_bucket)
      if (node->kind == KIND_AGGREGATE && node->type->code == CODE_ARRAY &&
          constant_is_watched(node) &&
          !find_surviving_user(link->world, node, is_in_source_or_lazy, link->source))
        return true;
  return false;
}

static bool has_intrinsic_named_after_struct(const Node *module) {
  FOR_ROLE(edge, module, ROLE_GLOBAL)
    if (is_named_after_struct(edge->value))
      return true;
  return false;
}

void link_note_bystanders(Link *link) {
  World *world = link->world;
  bool frees = world_has(world, TRAIT_LINK_FREES_DEAD_ARRAYS) && may_free_watched_array(link);
  if (frees)
    give_up(world, GAP_DEAD_CONSTANTS);
  FOR_NODES(module, world->modules) {
    if (frees && module->standing == STANDING_LAZY)
      module->standing = STANDING_LAZY_UPGRADED;
    if (has_intrinsic_named_after_struct(module))
      node_mark(&world->graph, module, 0);
  }
}
