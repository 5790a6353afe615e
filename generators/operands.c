#include "generators/operands.h"

#include "core/model/names.h"
#include "core/model/replace.h"
#include "core/model/values.h"
#include "core/print.h"
#include "generators/genome.h"

enum { TRIES = 6, MAX_MODULES = 4, MAX_SLOTS = 10 };

static bool chance(const Draft *draft, unsigned percent) {
  return random_percent(draft->random, percent);
}

static void write_word(const Draft *draft, const char *word) {
  g_string_append(draft->line, word);
}

static Node *write_name(const Draft *draft, Node *node) {
  if (node)
    name_append(node, draft->line);
  return node;
}

static void write_number(const Draft *draft, const char *prefix, uint32_t number) {
  write_word(draft, prefix);
  name_append_number(number, draft->line);
}

typedef bool Filter(const Draft *draft, const Node *node);

// The first node that fits, going round from a random start.
static Node *pick_from(const Draft *draft, const NodeList *list, Filter *fits) {
  uint32_t start = random_below(draft->random, list->count);
  for (uint32_t i = 0; i < list->count; i++) {
    Node *node = list->items[(start + i) % list->count];
    if (!fits || fits(draft, node))
      return node;
  }
  return nullptr;
}

static Node *pick_child(const Draft *draft, const Node *parent, Role role, Filter *fits) {
  enum { LONGEST_SEARCH = 32 };
  if (!parent)
    return nullptr;
  EdgeRange range = node_edges(parent, role);
  uint32_t index = random_below(draft->random, range.edge_count);
  for (uint32_t i = 0; i < MIN(range.edge_count, LONGEST_SEARCH); i++) {
    Node *node = range.edges[index].value;
    if (node && (!fits || fits(draft, node)))
      return node;
    index = index + 1 == range.edge_count ? 0 : index + 1;
  }
  return nullptr;
}

static bool is_read(const Draft *, const Node *module) {
  return !module->standing;
}

static bool has_content(const Draft *draft, const Node *module) {
  return is_read(draft, module) && module->edge_count;
}

static bool is_lazy(const Draft *draft, const Node *module) {
  return !is_read(draft, module);
}

static bool is_other(const Draft *draft, const Node *module) {
  return module != draft->first && (module->edge_count || draft->kind == STEP_MOVE_MODULE);
}

static bool has_body(const Draft *, const Node *global) {
  return global->kind == KIND_FUNCTION && !is_declaration(global);
}

static bool is_defined(const Draft *, const Node *global) {
  return !is_declaration(global);
}

static bool is_used(const Draft *, const Node *value) {
  return value->uses && !is_reserved(value);
}

static bool is_erasable(const Draft *draft, const Node *value) {
  return !is_terminator(value) && !find_live_user(draft->world, value, nullptr);
}

static bool is_inlinable(const Draft *draft, const Node *instruction) {
  return is_call(instruction) && has_body(draft, callee_of(instruction));
}

static bool can_replace(const Draft *draft, const Node *value) {
  return value->type == draft->previous->type && value != draft->previous && !is_reserved(value);
}

static Node *pick_module(const Draft *draft) {
  return draft->module ? draft->module : pick_from(draft, &draft->world->modules, has_content);
}

static Node *pick_global(const Draft *draft, Filter *fits) {
  return pick_child(draft, pick_module(draft), ROLE_GLOBAL, fits);
}

static Node *pick_instruction(const Draft *draft, const Node *function, Filter *fits) {
  Node *instruction = nullptr;
  for (unsigned i = 0; i < TRIES && !instruction; i++) {
    const Node *home = function ? function : pick_global(draft, has_body);
    instruction =
        pick_child(draft, pick_child(draft, home, ROLE_BLOCK, nullptr), ROLE_INSTRUCTION, fits);
  }
  return instruction;
}

// Writes one more hop of a path, to an operand that fits.
static Node *descend(const Draft *draft, const Node *node, Filter *fits) {
  const Probe *probe = &draft->world->probe;
  uint32_t start = random_below(draft->random, node->edge_count);
  for (uint32_t i = 0; i < MIN(node->edge_count, 16); i++) {
    uint32_t index = (start + i) % node->edge_count;
    const Edge *edge = &node->edges[index];
    if (!edge->value || !fits(draft, edge->value))
      continue;
    if (edge->role == ROLE_ATTACHMENT) {
      write_word(draft, "/!");
      write_word(draft, probe->inspector->attachment_name(probe->session, edge->tag));
      return edge->value;
    }
    if (role_is_operand(edge->role) && node_operand_edge(node, index) == edge) {
      write_number(draft, "/", index);
      return edge->value;
    }
  }
  return nullptr;
}

static bool is_node(const Draft *draft, const Node *node) {
  return node->kind == KIND_NODE &&
         (draft->kind != STEP_MD_SET || draft->first || node->code == CODE_TUPLE);
}

static bool is_built(const Draft *, const Node *node) {
  return is_compound(node);
}

// Writes a path from something that a module owns to a node or a compound constant.
static Node *pick_path(const Draft *draft, Filter *fits) {
  size_t mark = draft->line->len;
  for (unsigned i = 0; i < TRIES; i++) {
    Node *node = fits == is_node && chance(draft, 50)
                     ? pick_child(draft, pick_module(draft), ROLE_NAMED, nullptr)
                 : chance(draft, 65) ? pick_global(draft, nullptr)
                                     : pick_instruction(draft, nullptr, nullptr);
    node = write_name(draft, node) ? descend(draft, node, fits) : nullptr;
    for (Node *deeper = node; deeper && chance(draft, 40);)
      node = (deeper = descend(draft, node, fits)) ? deeper : node;
    if (node)
      return node;
    g_string_truncate(draft->line, mark);
  }
  return nullptr;
}

static bool holds_node(const Draft *draft, const Node *slot) {
  return slot->kind == KIND_HELD_NODE && first_operand(slot) && is_node(draft, first_operand(slot));
}

static bool holds_unresolved(const Draft *draft, const Node *slot) {
  return holds_node(draft, slot) && first_operand(slot)->storage == STORAGE_UNRESOLVED;
}

static bool owns_temporary(const Draft *, const Node *slot) {
  return slot->code == CODE_OWNS_TEMPORARY;
}

// Whether an unresolved node uses the slot's temporary, and is used by a node in turn.
static bool owns_buried_temporary(const Draft *draft, const Node *slot) {
  if (!owns_temporary(draft, slot))
    return false;
  FOR_USES(use, first_operand(slot))
    if (use->user->storage == STORAGE_UNRESOLVED)
      FOR_USES(above, use->user)
        if (above->user->kind == KIND_NODE)
          return true;
  return false;
}

static bool is_map(const Draft *draft, const Node *slot) {
  return slot->kind == KIND_MAP && (draft->kind == STEP_MAP_SET || slot->code == CODE_VALUE_MAP);
}

static Node *pick_slot(const Draft *draft, Filter *fits) {
  return write_name(draft, pick_from(draft, &draft->world->slots, fits));
}

// Whether the slot's node would close a cycle of two nodes or more if it replaced the temporary.
static bool closes_cycle(const Draft *draft, const Node *slot) {
  if (!holds_unresolved(draft, slot))
    return false;
  FOR_EDGES(edge, first_operand(slot))
    if (edge->value == first_operand(draft->first))
      return false;
  return true;
}

// Cycles come from a chain of nodes over a temporary, which the last then replaces or joins.
static Node *pick_link_of_chain(const Draft *draft) {
  Node *slot = nullptr;
  if (draft->kind == STEP_MD_REPLACE)
    slot = pick_slot(draft, closes_cycle);
  bool wants_temporary = draft->kind == STEP_MD_SET && !draft->first;
  if (!slot && !wants_temporary && chance(draft, draft->kind == STEP_MD_REPLACE ? 35 : 70))
    slot = pick_slot(draft, holds_unresolved);
  return slot || draft->kind == STEP_MD_REPLACE ? slot : pick_slot(draft, owns_temporary);
}

static Node *pick_node(const Draft *draft) {
  Node *slot = step_row(draft->kind)->group == GROUP_METADATA && chance(draft, 75)
                   ? pick_link_of_chain(draft)
                   : nullptr;
  if (!slot && chance(draft, 60))
    slot = pick_slot(draft, holds_node);
  return slot ? first_operand(slot) : pick_path(draft, is_node);
}

static Node *pick_value(const Draft *draft) {
  Filter *fits = chance(draft, 90) ? is_used : nullptr;
  uint32_t roll = random_below(draft->random, 100);
  if (roll < 10)
    return pick_path(draft, is_built);
  if (roll < 60)
    return write_name(draft, pick_global(draft, fits));
  if (roll < 85)
    return write_name(draft, pick_instruction(draft, nullptr, fits));
  return write_name(draft, pick_child(draft, pick_global(draft, has_body),
                                      roll < 94 ? ROLE_ARGUMENT : ROLE_BLOCK, fits));
}

// A pointer to a global, as a constant of the wanted type: cast, or moved along.
static bool write_expression(const Draft *draft, const Node *type) {
  const Node *global = type->code == CODE_POINTER ? pick_global(draft, nullptr) : nullptr;
  if (!global || !global->text_length || is_reserved(global))
    return false;
  g_autoptr(GString) text = g_string_sized_new(128);
  print_type(type, text);
  // The parser would make up another module's struct anew, and so change later structs' names.
  if (strchr(text->str, '%') && node_enclosing(draft->first, KIND_MODULE) != global->parent)
    return false;
  bool moves = global->type == type;
  if (moves && type->edge_count)
    return false;
  g_string_append(text, moves ? " getelementptr (i8, "
                        : global->type->fields[TYPE_SIZE] == type->fields[TYPE_SIZE]
                            ? " bitcast ("
                            : " addrspacecast (");
  print_type(global->type, text);
  g_string_append_c(text, ' ');
  name_append_symbol(global, text);
  g_string_append(text, moves ? ", i64 1" : " to ");
  if (!moves)
    print_type(type, text);
  g_string_replace(text, "\"", "\\\"", 0);
  name_append(global->parent, draft->line);
  write_word(draft, ":\"");
  write_word(draft, text->str);
  write_word(draft, ")\"");
  return true;
}

static bool pick_replacement(const Draft *draft) {
  static const char *const plain[] = {"null", "null", "undef", "poison", "poison"};
  const Node *old = draft->previous;
  // A clone cannot use the locals of its original.
  const Node *function =
      !step_has_effect(draft->kind, CLONES) ? node_enclosing(old->parent, KIND_FUNCTION) : nullptr;
  if (old->kind == KIND_BLOCK)
    return write_name(draft, pick_child(draft, old->parent, ROLE_BLOCK, can_replace));
  if (function && chance(draft, 50) &&
      write_name(draft, chance(draft, 60)
                            ? pick_instruction(draft, function, can_replace)
                            : pick_child(draft, function, ROLE_ARGUMENT, can_replace)))
    return true;
  if (old->type->code == CODE_POINTER && chance(draft, 75) &&
      ((chance(draft, 90) && write_name(draft, pick_global(draft, can_replace))) ||
       write_expression(draft, old->type)))
    return true;
  size_t mark = draft->line->len;
  const Node *constant = chance(draft, 25) ? pick_path(draft, is_built) : nullptr;
  if (constant && can_replace(draft, constant))
    return true;
  g_string_truncate(draft->line, mark);
  write_word(draft, RANDOM_ELEMENT(draft->random, plain));
  return true;
}

// Something that the step's first operand refers to, so that mapping it changes the result.
static Node *pick_used(const Draft *draft) {
  NodeList reached = walk_reached(&draft->world->graph, draft->first);
  for (unsigned i = 0; i < 4 * TRIES; i++) {
    Node *node = pick_from(draft, &reached, nullptr);
    if ((is_global(node) || node->kind == KIND_ARGUMENT) && node->ref)
      return node;
  }
  return nullptr;
}

static bool names_type(const Node *node, const Node *type) {
  FOR_EDGES(edge, node)
    if (edge->value == type ||
        (edge->value && (edge->role == ROLE_ATTRIBUTES || role_owns(edge->role)) &&
         names_type(edge->value, type)))
      return true;
  return false;
}

// First a type that the function names, then another for it to become.
static bool has_type_to_retype(const Draft *draft, const Node *global) {
  const Node *type = value_type_of(global);
  if (type->code == CODE_FUNCTION || is_reserved(global))
    return false;
  return draft->retypes ? type != value_type_of(draft->previous) : names_type(draft->first, type);
}

static bool extends_previous(const Draft *draft, const Node *global) {
  return struct_extends(value_type_of(global), value_type_of(draft->previous)) &&
         has_type_to_retype(draft, global);
}

static bool has_struct_to_retype(const Draft *draft, const Node *global) {
  return value_type_of(global)->kind == KIND_STRUCT && has_type_to_retype(draft, global);
}

static bool pick_metadata(Draft *draft) {
  static const char *const plain[] = {"null", "!\"s\"", "!\"t\""};
  uint32_t roll = random_below(draft->random, 100);
  Node *node = roll < 50   ? pick_node(draft)
               : roll < 78 ? write_name(draft, pick_global(draft, nullptr))
               : roll < 85 ? pick_path(draft, is_built)
                           : nullptr;
  if (!node)
    write_word(draft, RANDOM_ELEMENT(draft->random, plain));
  if (is_global(node))
    draft->module = node->parent;
  return true;
}

static bool pick_new_name(const Draft *draft, OperandType type) {
  const World *world = draft->world;
  if (type == OPERAND_PART) {
    const char name[] = {(char)('a' + random_below(draft->random, GENOME_MODULES)), '\0'};
    write_word(draft, name);
  } else if (type == OPERAND_NEW_SYMBOL && draft->kind == STEP_CLONE_INTO &&
             draft->first->text_length && draft->module != draft->first->parent &&
             chance(draft, 40)) {
    name_append_symbol(draft->first, draft->line);
  } else {
    write_number(draft,
                 type == OPERAND_NEW_MODULE   ? "m"
                 : type == OPERAND_NEW_SYMBOL ? "@c"
                 : type == OPERAND_NEW_SLOT   ? "$h"
                                              : "!n",
                 draft->serial);
  }
  return type == OPERAND_PART || type == OPERAND_NEW_MODULE ? world->modules.count < MAX_MODULES
         : type == OPERAND_NEW_SYMBOL                       ? true
                                                            : world->slots.count < MAX_SLOTS;
}

// A link goes into the oldest module more often than not, so that one Linker serves several.
static Node *pick_destination(const Draft *draft) {
  const NodeList *modules = &draft->world->modules;
  if (draft->kind == STEP_CLONE_INTO && chance(draft, 50))
    return draft->first->parent;
  if (draft->kind == STEP_LINK && modules->count && chance(draft, 60))
    return modules->items[0];
  return pick_from(draft, modules, is_read);
}

static Node *pick_existing(Draft *draft, OperandType type) {
  const NodeList *modules = &draft->world->modules;
  Node *node = nullptr;
  switch (type) {
  case OPERAND_MODULE:
    return draft->module = write_name(draft, pick_destination(draft));
  case OPERAND_OTHER_MODULE:
  case OPERAND_SOURCE:
    return draft->module = write_name(draft, pick_from(draft, modules, is_other));
  case OPERAND_ANY_MODULE:
    return modules->count > 1 ? write_name(draft, pick_from(draft, modules, nullptr)) : nullptr;
  case OPERAND_LAZY:
    return write_name(draft, pick_from(draft, modules, is_lazy));
  case OPERAND_SYMBOL:
    if ((node = pick_global(draft, is_defined)))
      name_append_symbol(node, draft->line);
    return node;
  case OPERAND_VALUE:
    return pick_value(draft);
  case OPERAND_UNUSED:
    return write_name(draft, chance(draft, 50)   ? pick_global(draft, is_erasable)
                             : chance(draft, 85) ? pick_instruction(draft, nullptr, is_erasable)
                                                 : pick_child(draft, pick_global(draft, has_body),
                                                              ROLE_BLOCK, is_erasable));
  case OPERAND_USED:
    return write_name(draft, pick_used(draft));
  case OPERAND_CONSTANT:
    return chance(draft, draft->kind == STEP_SWEEP ? 85 : 10)
               ? write_name(draft, pick_global(draft, is_used))
               : pick_path(draft, is_built);
  case OPERAND_GLOBAL:
    if (!draft->first)
      return write_name(draft, pick_global(draft, nullptr));
    node = pick_child(draft, draft->first->parent, ROLE_GLOBAL,
                      draft->retypes ? extends_previous : has_struct_to_retype);
    if (!node)
      node = pick_child(draft, draft->first->parent, ROLE_GLOBAL, has_type_to_retype);
    draft->retypes = node && !draft->retypes;
    return write_name(draft, node);
  case OPERAND_FUNCTION:
    return write_name(draft, pick_global(draft, has_body));
  case OPERAND_ARGUMENT:
    return write_name(draft, pick_child(draft, draft->first, ROLE_ARGUMENT, nullptr));
  case OPERAND_BLOCK:
    return write_name(draft, pick_child(draft, pick_global(draft, has_body), ROLE_BLOCK, nullptr));
  case OPERAND_CALL:
    return write_name(draft, pick_instruction(draft, nullptr, is_inlinable));
  case OPERAND_OWNER:
    return write_name(draft, chance(draft, 50) ? pick_global(draft, nullptr)
                                               : pick_instruction(draft, nullptr, nullptr));
  case OPERAND_SLOT:
    return pick_slot(draft, nullptr);
  case OPERAND_MAP:
    return pick_slot(draft, is_map);
  case OPERAND_TEMPORARY:
    return pick_slot(draft, chance(draft, 75) ? owns_buried_temporary : owns_temporary);
  case OPERAND_UNRESOLVED:
    return pick_slot(draft, holds_unresolved);
  default:
    return pick_node(draft);
  }
}

bool operand_pick(Draft *draft, OperandType type) {
  static const char *const words[] = {"note", "notes", "tag"};
  g_string_append_c(draft->line, ' ');
  switch (type) {
  case OPERAND_PART:
  case OPERAND_NEW_MODULE:
  case OPERAND_NEW_SYMBOL:
  case OPERAND_NEW_SLOT:
  case OPERAND_NEW_NODE:
    return pick_new_name(draft, type);
  case OPERAND_REPLACEMENT:
    if (!draft->module)
      draft->module = node_enclosing(draft->previous, KIND_MODULE);
    return pick_replacement(draft);
  case OPERAND_METADATA:
    return pick_metadata(draft);
  case OPERAND_INDEX:
    write_number(draft, "", random_below(draft->random, draft->first->edge_count));
    return draft->first->edge_count;
  case OPERAND_CHOICE: {
    char **choices = step_row(draft->kind)->choices;
    write_word(draft, choices[random_below(draft->random, g_strv_length(choices))]);
    return true;
  }
  case OPERAND_WORD:
  case OPERAND_TEXT:
    write_word(draft, RANDOM_ELEMENT(draft->random, words));
    return true;
  default:
    break;
  }
  // A constant or a node belongs to no module, but what goes with it should come from its user's.
  if (!draft->module && type >= OPERAND_VALUE && type <= OPERAND_OWNER)
    draft->module = pick_module(draft);
  Node *node = pick_existing(draft, type);
  draft->previous = node;
  if (!draft->first && !is_kind(node, KIND_MAP))
    draft->first = node;
  return node;
}
