// What a link does to the structs and arrays of the context, which other modules may use too.
#include "core/model/erase.h"
#include "core/model/link/link.h"
#include "core/model/replace.h"
#include "core/model/slots.h"
#include "core/model/values.h"

// The source is about to go, and a lazy module has no uses yet.
static bool is_kept_alive(const Link *link, const Node *constant) {
  FOR_USES(use, constant) {
    if (!is_real_use(link->world, use))
      continue;
    const Node *module = is_compound(use->user) ? NULL : node_enclosing(use->user, KIND_MODULE);
    if (is_compound(use->user) ? is_kept_alive(link, use->user)
                               : module != link->source && !(module && module->standing))
      return true;
  }
  return false;
}

// Which of the arrays that only metadata or handles watch are freed turns on unseen dead constants.
static bool may_free_watched_array(const Link *link) {
  const Graph *graph = &link->world->graph;
  for (uint32_t i = 0; i < graph->bucket_count; i++)
    for (const Node *node = graph->buckets[i]; node; node = node->next_in_bucket)
      if (node->kind == KIND_AGGREGATE && node->type->code == CODE_ARRAY &&
          constant_is_watched(node) && !is_kept_alive(link, node))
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
