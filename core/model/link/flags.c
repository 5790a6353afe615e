// Merges module flags by their behaviours, as LangRef defines them.
#include "core/model/link/link.h"
#include "core/model/values.h"
#include "core/module_flags.h"

enum { BEHAVIOUR, KEY, VALUE };

static const DueError flag_conflict = {
    .name = "flag-conflict", .rule = "Module flags of one key must meet their behaviours."};
static const Rule mapped_flag = {
    .text = "A module flag that names a global is mapped like any other metadata."};
static const Rule absent_minimum = {.text =
                                        "A Min flag that one of the modules lacks counts as 0."};

static const Rule repeated_entry = {.text = "AppendUnique appends two lists, and \"duplicate "
                                            "entries in the second list are dropped\"."};

static const Rule kept_requirement = {
    .text = "When modules are merged, \"entries with the Require behavior are always preserved\"."};

static Node *part(const Node *flag, unsigned index) {
  return flag->edges[index].value;
}

static Behaviour behaviour_of(const Node *flag) {
  return constant_bits(part(flag, BEHAVIOUR));
}

static Edge *find_flag(const Node *flags, const Node *key) {
  for (uint32_t i = 0; flags && i < flags->edge_count; i++) {
    const Node *flag = flags->edges[i].value;
    if (part(flag, KEY) == key && behaviour_of(flag) != FLAG_REQUIRE)
      return &flags->edges[i];
  }
  return nullptr;
}

static Node *flag_with(Graph *graph, const Node *flag, Node *value) {
  Node *changed = node_copy(graph, flag);
  edge_set(graph, &changed->edges[VALUE], value);
  node_mark(graph, changed, MARK_ANY_STORAGE);
  return changed;
}

static bool has_operand(const Node *tuple, const Node *operand) {
  FOR_EDGES(edge, tuple)
    if (edge->value == operand)
      return true;
  return false;
}

static bool is_value_of_another(const Edge *flag) {
  FOR_EDGES(edge, flag->user)
    if (edge != flag && part(edge->value, VALUE) == part(flag->value, VALUE))
      return true;
  return false;
}

static bool names_struct(const Node *constant) {
  const Node *indexed = constant->code == CODE_GEP ? node_value(constant, ROLE_TYPE) : nullptr;
  return type_mentions_struct(constant->type) || (indexed && type_mentions_struct(indexed));
}

static void append_values(Link *link, Edge *ours, const Node *flag) {
  Graph *graph = &link->world->graph;
  Node *list = part(ours->value, VALUE);
  bool unique = behaviour_of(flag) == FLAG_APPEND_UNIQUE;
  bool in_place = world_has(link->world, TRAIT_LINK_APPENDS_FLAGS_IN_PLACE);
  uint32_t kept = in_place ? list->edge_count : 0; // only the second list must lose its repeats
  NodeList values = {};
  FOR_EDGES(edge, list)
    list_push(&graph->scratch, &values, edge->value);
  FOR_EDGES(edge, part(flag, VALUE))
    list_push(&graph->scratch, &values, edge->value);
  if (list->storage != STORAGE_DISTINCT || !in_place || is_value_of_another(ours)) {
    list = node_copy(graph, list);
    node_mark(graph, list, MARK_ANY_STORAGE);
    edge_set(graph, ours, flag_with(graph, ours->value, list));
  }
  node_remove_edges(graph, list, 0, list->edge_count);
  if (unique)
    node_explain(graph, list, &repeated_entry);
  FOR_NODES(value, values)
    if (!unique || list->edge_count < kept || !has_operand(list, value))
      node_add_edge(graph, list, ROLE_METADATA, value);
  // Two entries that differ only in a struct become one if the link merges those structs.
  FOR_NODES(value, values)
    if (unique && is_constant(value) && names_struct(value))
      give_up_on(link->world, list, GAP_NAMED_OPERANDS);
}

// A number's bytes stand lowest first, and zero has none.
static unsigned byte_of(const Node *number, uint32_t index) {
  return index < number->text_length ? (unsigned char)number->text[index] : 0;
}

static bool is_natural(const Node *value) {
  if (!is_kind(value, KIND_NUMBER) && !is_kind(value, KIND_ZERO))
    return false;
  uint32_t sign = value->type->fields[TYPE_SIZE] - 1;
  return value->type->code == CODE_INTEGER && !(sign && byte_of(value, sign / 8) >> sign % 8 & 1);
}

static bool is_less(Link *link, const Node *left, const Node *right) {
  if (!is_natural(left) || !is_natural(right)) {
    give_up(link->world, GAP_FLAG_ORDER);
    return false;
  }
  for (uint32_t i = MAX(left->text_length, right->text_length); i--;)
    if (byte_of(left, i) != byte_of(right, i))
      return byte_of(left, i) < byte_of(right, i);
  return false;
}

static bool merge_flag(Link *link, Edge *ours, Node *flag) {
  Graph *graph = &link->world->graph;
  Behaviour old = behaviour_of(ours->value);
  Behaviour new = behaviour_of(flag);
  bool same_value = part(ours->value, VALUE) == part(flag, VALUE);
  if (old == FLAG_OVERRIDE)
    return new != FLAG_OVERRIDE || same_value;
  if (new == FLAG_OVERRIDE) {
    edge_set(graph, ours, flag);
    return true;
  }
  Behaviour stronger = MAX(old, new);
  if (old != new && (MIN(old, new) != FLAG_WARNING || stronger < FLAG_MAX))
    return false;
  if (stronger >= FLAG_MAX) {
    const Node *kept = part(ours->value, VALUE);
    const Node *offered = part(flag, VALUE);
    bool takes_new =
        stronger == FLAG_MAX ? is_less(link, kept, offered) : is_less(link, offered, kept);
    edge_set(graph, ours,
             flag_with(graph, old == stronger ? ours->value : flag,
                       part(takes_new ? flag : ours->value, VALUE)));
  } else if (old == FLAG_APPEND || old == FLAG_APPEND_UNIQUE) {
    append_values(link, ours, flag);
  }
  return old != FLAG_ERROR || same_value;
}

static bool has_requirement(const Node *flags, const Node *flag) {
  FOR_EDGES(edge, flags)
    if (behaviour_of(edge->value) == FLAG_REQUIRE && part(edge->value, KEY) == part(flag, KEY) &&
        part(edge->value, VALUE) == part(flag, VALUE))
      return true;
  return false;
}

// A list that the linker has built counts by its entries, however it is stored.
static bool has_value(Link *link, const Node *flag, const Node *value) {
  const Node *list = part(flag, VALUE);
  if ((behaviour_of(flag) != FLAG_APPEND && behaviour_of(flag) != FLAG_APPEND_UNIQUE) ||
      !is_kind(value, KIND_NODE))
    return list == value;
  if (value->storage == STORAGE_DISTINCT) {
    give_up(link->world, GAP_UNCLEAR_EQUALITY);
    return true;
  }
  bool same = list->edge_count == value->edge_count;
  for (uint32_t i = 0; same && i < list->edge_count; i++)
    same = part(list, i) == part(value, i);
  return same;
}

static bool meets_requirements(Link *link, const Node *flags) {
  FOR_EDGES(edge, flags) {
    if (behaviour_of(edge->value) != FLAG_REQUIRE)
      continue;
    const Node *requirement = part(edge->value, VALUE);
    const Edge *required = find_flag(flags, part(requirement, 0));
    if (!required || !has_value(link, required->value, part(requirement, 1)))
      return false;
  }
  return true;
}

static Node *zeroed(Graph *graph, const Node *flag) {
  Node *zero = flag_with(graph, flag, constant_plain(graph, KIND_ZERO, part(flag, VALUE)->type));
  node_explain(graph, zero, &absent_minimum);
  return zero;
}

static bool names_global(Graph *graph, Node *flag) {
  NodeList reached = walk_reached(graph, flag);
  FOR_NODES(node, reached)
    if (is_global(node))
      return true;
  return false;
}

bool link_merge_flags(Link *link, bool destination_was_empty) {
  Graph *graph = &link->world->graph;
  const Node *theirs = module_flags(link->source);
  Node *ours = theirs ? module_named(graph, link->destination, MODULE_FLAGS_NAME)
                      : module_flags(link->destination);
  if (!ours)
    return true;
  bool is_first = destination_was_empty && !ours->edge_count;
  bool copies = !ours->edge_count;
  FOR_EDGES(edge, ours)
    if (behaviour_of(edge->value) == FLAG_MIN && !find_flag(theirs, part(edge->value, KEY)))
      edge_set(graph, edge, zeroed(graph, edge->value));
  for (uint32_t i = 0; theirs && i < theirs->edge_count; i++) {
    Node *flag = theirs->edges[i].value;
    if (names_global(graph, flag)) {
      node_explain(graph, ours, &mapped_flag);
      // Whether two flag values that name globals are equal depends on whether the linker maps them
      // before it compares them.
      if (find_flag(ours, part(flag, KEY)))
        give_up(link->world, GAP_UNCLEAR_EQUALITY);
      flag = map_metadata(&link->mapper, flag);
    }
    Behaviour behaviour = behaviour_of(flag);
    if (behaviour == FLAG_REQUIRE && !ours->rule)
      node_explain(graph, ours, &kept_requirement);
    Edge *rival = behaviour == FLAG_REQUIRE ? nullptr : find_flag(ours, part(flag, KEY));
    if (rival && !merge_flag(link, rival, flag))
      return link_fail(link, &flag_conflict);
    if (!rival && (copies || behaviour != FLAG_REQUIRE || !has_requirement(ours, flag)))
      node_add_edge(graph, ours, ROLE_METADATA,
                    behaviour == FLAG_MIN && !is_first ? zeroed(graph, flag) : flag);
  }
  return meets_requirements(link, ours) || link_fail(link, &flag_conflict);
}
