// Moves the wanted definitions, and all that they need, into the destination.
#include "core/model/erase.h"
#include "core/model/link/link.h"
#include "core/model/metadata.h"
#include "core/model/replace.h"
#include "core/model/slots.h"
#include "core/model/values.h"

static const Rule left_behind = {
    .text =
        "A definition that is referenced but not linked becomes a declaration that refers to the "
        "destination only.",
    .roles = 1 << ROLE_ATTACHMENT};
static const Rule declaration_attachments = {
    .text = "The attachments of a linked declaration are mapped like any other metadata.",
    .roles = 1 << ROLE_ATTACHMENT};

static const Rule aliased_content = {
    .text = "Where its aliasee is replaced at link time, an alias \"may be used as a name "
            "guaranteed to point to the content in the current module\"."};

static Graph *graph_of(const Link *link) {
  return &link->world->graph;
}

bool link_takes_definition(Link *link, Symbol *symbol) {
  const Node *source = symbol->source;
  if (symbol->wanted || link->bodies_done || !link->pulls_in_lazily)
    return symbol->wanted || has_local_linkage(source);
  if (symbol->is_discarded && has_local_linkage(source))
    give_up(link->world, GAP_COMDAT_MEMBER);
  if (symbol->is_discarded)
    return has_local_linkage(source);
  if ((symbol->rival && !is_declaration_for_linker(symbol->rival)) || !symbol->was_defined)
    return false;
  if (!has_local_linkage(source) && !is_linkonce(source) &&
      linkage_of(source) != LINKAGE_AVAILABLE_EXTERNALLY && !link->only_needed)
    return false;
  link_want(link, symbol);
  link_want_comdat_of(link, symbol);
  return true;
}

// Whether LLVM could make up this name for another global. For some targets it leaves out the dot.
static bool has_numbered_suffix(const Link *link, const Node *global) {
  if (link->destination->fields[MODULE_TRIPLE] || link->source->fields[MODULE_TRIPLE])
    return global->text_length && g_ascii_isdigit(global->text[global->text_length - 1]);
  const char *dot = strrchr(global->text, '.');
  return dot && g_ascii_isdigit(dot[1]);
}

// Of two globals with one name the local one is renamed; if both are local, the new one is.
void link_arrive(Link *link, const Symbol *symbol, Node *global, bool replaces_rival) {
  Graph *graph = graph_of(link);
  Node *namesake = name_index_find(&link->names, global);
  global->parent = link->destination;
  list_push(&graph->scratch, &link->arrivals, global);
  list_push(&graph->scratch, &link->unmapped, global);
  if (symbol->source->rule)
    global->rule = symbol->source->rule;
  global->open_fields |= symbol->source->open_fields;
  if (replaces_rival && symbol->rival) {
    list_push(&graph->scratch, &link->losers, symbol->rival);
    list_push(&graph->scratch, &link->losers, global);
  } else if (has_local_linkage(symbol->source) || has_local_linkage(global)) {
    if (namesake || has_numbered_suffix(link, global) || !has_local_linkage(symbol->source))
      node_mark(graph, global, MARK_RENAMED);
  } else if (namesake) {
    node_mark(graph, has_local_linkage(namesake) ? namesake : global, MARK_RENAMED);
  }
}

static void drop_nocallback(Link *link, Node *node) {
  Graph *graph = graph_of(link);
  if (!world_has(link->world, TRAIT_LINK_DROPS_NOCALLBACK))
    return;
  Edge *attributes = node_edge(node, ROLE_ATTRIBUTES);
  const Node *attribute = attributes ? find_attribute(attributes->value, 0, "nocallback") : nullptr;
  if (attribute && !(node->kind == KIND_FUNCTION && is_reserved(node)))
    edge_set(graph, attributes,
             attributes_replace(graph, attributes->value, 0, attribute, nullptr));
  FOR_EDGES(edge, node)
    if (edge->role == ROLE_BLOCK || edge->role == ROLE_INSTRUCTION)
      drop_nocallback(link, edge->value);
}

// The new global takes over the arguments and blocks themselves.
static Node *take_definition(Link *link, Node *source) {
  Graph *graph = graph_of(link);
  Node *global = node_copy(graph, source);
  FOR_EDGES(edge, source)
    if (role_owns(edge->role))
      node_add_edge(graph, global, edge->role, edge->value);
  for (Edge **use = uses_in_order(graph, source); *use; use++)
    if ((*use)->user->kind == KIND_BLOCK_ADDRESS) { // it goes with its block
      // On releases where a blockaddress uses its function, LLVM builds a new blockaddress and
      // frees the old one.
      if (link->world->slots.count && constant_is_watched((*use)->user) &&
          world_has(link->world, TRAIT_BLOCK_ADDRESS_USES_FUNCTION))
        give_up(link->world, GAP_DEAD_CONSTANTS);
      graph_unintern(graph, (*use)->user);
      edge_set(graph, *use, global);
      graph_intern(graph, (*use)->user);
    }
  node_remove_role(graph, source, ROLE_BLOCK);
  node_remove_role(graph, source, ROLE_ARGUMENT);
  Edge *comdat = node_edge(global, ROLE_COMDAT);
  if (comdat && comdat->value) {
    Node *ours = name_index_find(&link->comdats, comdat->value);
    ours = ours ? ours : mapper_copy_once(&link->mapper, comdat->value);
    if (!ours->parent)
      node_add_edge(graph, link->destination, ROLE_OWN_COMDAT, ours);
    if (ours->fields[COMDAT_SELECTION] != comdat->value->fields[COMDAT_SELECTION])
      node_leave_open(graph, ours, COMDAT_SELECTION);
    edge_set(graph, comdat, ours);
  }
  if (global->kind == KIND_FUNCTION)
    drop_nocallback(link, global);
  return global;
}

static Node *take_as_internal(Link *link, Node *source) {
  Node *global = take_definition(link, source);
  global_set_field(graph_of(link), global, GLOBAL_LINKAGE, LINKAGE_INTERNAL);
  node_leave_open(graph_of(link), global, GLOBAL_DLL_STORAGE);
  return global;
}

static Node *declare(Link *link, Symbol *symbol) {
  if (symbol->declaration)
    return symbol->declaration;
  Graph *graph = graph_of(link);
  Node *global = symbol->declaration = global_declare(graph, symbol->source);
  FOR_EDGES(edge, global)
    if (role_is_use(edge->role))
      edge_set(graph, edge, nullptr);
  global->rule = symbol->was_defined ? &left_behind : &declaration_attachments;
  const Probe *probe = &link->world->probe;
  // LangRef allows !associated only on definitions, so a declaration may lose it.
  if (node_edge(global, ROLE_ATTACHMENT) &&
      node_attachment(global, probe->inspector->attachment_tag(probe->session, "associated")))
    node_leave_open(graph, global, GLOBAL_EXTRAS);
  // An intrinsic that the link renames may have declared this one first, without attachments.
  if (link->world->prediction.renames_intrinsics && is_reserved(global))
    node_leave_open(graph, global, GLOBAL_EXTRAS);
  return global;
}

// Another definition may take the place of one that is nobuiltin, or open to interposition.
static bool has_exact_definition(Link *link, const Symbol *symbol) {
  const Node *source = symbol->source;
  bool disowns_body =
      has_function_attribute(source, "nobuiltin") || has_function_attribute(source, "noipa");
  if ((disowns_body && link->source->standing) || // the attribute counts only once the body is read
      (module_flag(link->source, "SemanticInterposition") && !source->fields[GLOBAL_DSO_LOCAL]))
    give_up(link->world, GAP_INEXACT_DEFINITION);
  return symbol->was_defined && linkage_of(source) == LINKAGE_EXTERNAL && !disowns_body;
}

static Node *link_regular(Link *link, Symbol *symbol) {
  Node *source = symbol->source;
  Node *rival = symbol->rival;
  bool takes = link_takes_definition(link, symbol);
  if (linkage_of(source) == LINKAGE_APPENDING ||
      (rival && linkage_of(rival) == LINKAGE_APPENDING)) {
    if (link->bodies_done)
      give_up(link->world, GAP_APPENDING_USE);
    return link->bodies_done ? nullptr : link_append(link, symbol);
  }
  bool renews = world_has(link->world, TRAIT_LINK_PREFERS_EXACT_SIGNATURE) && rival &&
                source->kind == KIND_FUNCTION && is_declaration(rival) && !takes &&
                has_exact_definition(link, symbol) && !link->bodies_done;
  symbol->renews_rival = renews;
  if (rival && !takes && !renews)
    return rival;
  if (link->bodies_done)
    return nullptr;
  Node *global = takes ? take_definition(link, source) : declare(link, symbol);
  link_arrive(link, symbol, global, true);
  return global;
}

// An alias needs a definition, so it gets an internal copy of one that is not linked.
static Node *link_private_copy(Link *link, Symbol *symbol) {
  if (!symbol->private_copy) {
    if (symbol->is_discarded)
      give_up(link->world, GAP_COMDAT_MEMBER);
    declare(link, symbol); // while there is a definition to declare
    symbol->private_copy = take_as_internal(link, symbol->source);
    link_arrive(link, symbol, symbol->private_copy, false);
  }
  return symbol->private_copy;
}

static Node *materialize(Mapper *mapper, Node *global) {
  Link *link = mapper->context;
  Symbol *symbol = link_symbol(link, global);
  if (!symbol)
    return global;
  if (link->for_alias && linkage_of(global) == LINKAGE_APPENDING)
    give_up(link->world, GAP_APPENDING_USE);
  if (link->for_alias && !link_takes_definition(link, symbol))
    return link_private_copy(link, symbol);
  if (!symbol->result) {
    symbol->result = link_regular(link, symbol);
    if (is_kind(symbol->result, KIND_FUNCTION) && symbol->result != symbol->rival &&
        is_declaration(symbol->result))
      drop_nocallback(link, symbol->result);
  }
  return symbol->result ? constant_pointer_cast(graph_of(link), symbol->result, global->type)
                        : nullptr;
}

// An aliasee may map differently from the same constant elsewhere, so its image is not cached.
static Node *map_aliasee(Link *link, Node *constant) {
  if (!is_compound(constant)) {
    link->for_alias = true;
    Node *image = map_value(&link->mapper, constant);
    link->for_alias = false;
    return image;
  }
  Node *copy = node_copy(graph_of(link), constant);
  FOR_ROLE(edge, copy, ROLE_OPERAND)
    if (is_constant(edge->value))
      edge_set(graph_of(link), edge, map_aliasee(link, edge->value));
  return constant_settle(graph_of(link), copy);
}

static void move_bodies(Link *link) {
  uint32_t next_wanted = 0;
  for (uint32_t next = 0; next < link->unmapped.count || next_wanted < link->wanted.count;) {
    if (next == link->unmapped.count) {
      Symbol *symbol = link_symbol(link, link->wanted.items[next_wanted++]);
      if (!symbol->private_copy)
        map_value(&link->mapper, symbol->source);
      continue;
    }
    Node *global = link->unmapped.items[next++];
    if (is_indirect(global)) {
      edge_set(graph_of(link), &global->edges[0], map_aliasee(link, first_operand(global)));
      FOR_ROLE(edge, global, ROLE_ATTACHMENT)
        edge_set(graph_of(link), edge, map_metadata(&link->mapper, edge->value));
    } else if (!is_declaration(global)) {
      mapper_remap(&link->mapper, global);
    }
  }
}

static void append_named(Link *link, Node *named) {
  Graph *graph = graph_of(link);
  Node *joined = module_named(graph, link->destination, named->text);
  NodeList images = {};
  FOR_EDGES(edge, named)
    list_push(&graph->scratch, &images, map_metadata(&link->mapper, edge->value));
  // Merged types, folded expressions and the order of collisions decide which nodes are equal.
  NodeList reached =
      joined->edge_count + images.count > 1 ? walk_reached(graph, named) : (NodeList){};
  FOR_NODES(node, reached)
    if (is_global(node) ? link->losers.count
                        : is_constant(node) &&
                              (node->kind == KIND_EXPRESSION || type_mentions_struct(node->type)))
      node_mark(graph, joined,
                world_has(link->world, TRAIT_LINK_MERGES_NAMED_OPERANDS) ? MARK_MAY_COLLIDE : 0);
  graph_begin_walk(graph);
  FOR_EDGES(edge, joined)
    node_visit(graph, edge->value);
  FOR_NODES(image, images)
    if (node_visit(graph, image) || !world_has(link->world, TRAIT_LINK_MERGES_NAMED_OPERANDS))
      node_add_edge(graph, joined, ROLE_METADATA, image);
}

static Node *substitute(Graph *graph, Node *constant, const Node *old, Node *replacement) {
  if (constant->kind != KIND_EXPRESSION)
    return constant == old ? replacement : constant;
  Node *copy = node_copy(graph, constant);
  FOR_ROLE(edge, copy, ROLE_OPERAND)
    edge_set(graph, edge, substitute(graph, edge->value, old, replacement));
  return constant_settle(graph, copy);
}

// The counterpart of link_private_copy, for a definition of the destination that loses its name.
static void keep_for_aliases(Link *link, Node *loser) {
  Graph *graph = graph_of(link);
  Node *kept = nullptr;
  FOR_ROLE(edge, link->destination, ROLE_GLOBAL) {
    Node *alias = edge->value;
    if (alias->kind != KIND_ALIAS || base_object(alias) != loser ||
        list_contains(&link->losers, alias))
      continue;
    if (comdat_of(loser)) {
      give_up(link->world, GAP_COMDAT_MEMBER);
      return;
    }
    if (!kept) {
      kept = take_as_internal(link, loser);
      kept->parent = link->destination;
      node_mark(graph, kept, MARK_RENAMED);
      node_explain(graph, kept, &aliased_content);
      list_push(&graph->scratch, &link->arrivals, kept);
      list_push(&graph->scratch, &link->world->prediction.own_copies, kept);
    }
    edge_set(graph, &alias->edges[0], substitute(graph, first_operand(alias), loser, kept));
  }
}

// Updates the destination's list of globals in one pass, however many come and go.
static void exchange_globals(Link *link) {
  World *world = link->world;
  Graph *graph = graph_of(link);
  Node *module = link->destination;
  for (uint32_t i = 0; i < link->losers.count; i += 2) {
    Node *loser = link->losers.items[i];
    replace_all_uses(world, loser,
                     constant_pointer_cast(graph, link->losers.items[i + 1], loser->type));
    destroy_global(world, loser);
  }
  // The globals may arrive in any order. Predicting LLVM's usual one avoids the slow comparison of
  // the whole module.
  static const Kind order[] = {KIND_VARIABLE, KIND_ALIAS,  KIND_IFUNC,
                               KIND_FUNCTION, KIND_COMDAT, KIND_NAMED};
  NodeList children = {};
  FOR_EDGES(edge, module)
    list_push(&graph->scratch, &children, edge->value);
  FOR_NODES(arrival, link->arrivals)
    list_push(&graph->scratch, &children, arrival);
  node_remove_edges(graph, module, 0, module->edge_count);
  for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
    FOR_NODES(child, children)
      if (child->kind == order[i])
        node_add_edge(graph, module, role_in_module(child), child);
  node_mark(graph, module, MARK_ANY_ORDER);
}

bool link_move(Link *link) {
  link->mapper = mapper_begin(link->world);
  link->mapper.reuses_distinct = true;
  link->mapper.materialize = materialize;
  link->mapper.context = link;
  link_drop_orphaned_structors(link);
  move_bodies(link);
  // Equivalent definitions may stand for each other, and override asks for the source's.
  FOR_NODES(loser, link->discarded)
    if (is_interposable(loser) && !link->override)
      keep_for_aliases(link, loser);
  // A source global whose body went to an alias's private copy is no longer a definition, so the
  // result depends on which of the two the linker handles first.
  FOR_ROLE(edge, link->source, ROLE_GLOBAL) {
    const Symbol *symbol = link_symbol(link, edge->value);
    if (symbol && symbol->renews_rival && symbol->private_copy)
      give_up(link->world, GAP_LINK_ORDER);
  }
  exchange_globals(link);
  FOR_ROLE(edge, link->source, ROLE_GLOBAL)
    if (link->pulls_in_lazily && link_symbol(link, edge->value))
      link_honour_references(link, link_symbol(link, edge->value));
  link->bodies_done = true;
  FOR_ROLE(edge, link->source, ROLE_NAMED)
    if (strcmp(edge->value->text, MODULE_FLAGS_NAME) != 0)
      append_named(link, edge->value);
  FOR_NODES(global, link->unmapped)
    if (is_declaration(global))
      mapper_remap(&link->mapper, global);
  return !link->world->prediction.error;
}
