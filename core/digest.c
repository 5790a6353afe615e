#include "core/digest.h"

#include <glib.h>
#include <xxhash.h>

// Nodes are numbered in the order in which they are first met, and an edge counts as that number.
typedef struct Numbering {
  GHashTable *numbers;
  GPtrArray *nodes;
} Numbering;

static uint32_t number_of(const Numbering *numbering, const Node *node) {
  uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(numbering->numbers, node));
  if (number || !node)
    return number;
  g_ptr_array_add(numbering->nodes, (void *)node);
  g_hash_table_insert(numbering->numbers, (void *)node, GUINT_TO_POINTER(numbering->nodes->len));
  return numbering->nodes->len;
}

static uint64_t add_node(const Numbering *numbering, const Node *node, uint64_t digest) {
  const uint32_t head[] = {node->kind, node->code, node->storage, number_of(numbering, node->type)};
  digest = XXH3_64bits_withSeed(head, sizeof head, digest);
  digest = XXH3_64bits_withSeed(node->text, node->text_length, digest);
  digest = XXH3_64bits_withSeed(node->fields, kind_field_counts[node->kind] * sizeof *node->fields,
                                digest);
  FOR_EDGES(edge, node) {
    const uint32_t words[] = {edge->role, edge->tag, number_of(numbering, edge->value)};
    digest = XXH3_64bits_withSeed(words, sizeof words, digest);
  }
  return digest;
}

uint64_t digest_graph(const NodeList *roots, uint64_t seed) {
  g_autoptr(GHashTable) numbers = g_hash_table_new(nullptr, nullptr);
  g_autoptr(GPtrArray) nodes = g_ptr_array_new();
  const Numbering numbering = {numbers, nodes};
  FOR_NODES(root, *roots)
    number_of(&numbering, root);
  for (unsigned i = 0; i < nodes->len; i++)
    seed = add_node(&numbering, nodes->pdata[i], seed);
  return seed;
}
