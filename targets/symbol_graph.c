#include "targets/symbol_graph.h"

#include <errno.h>
#include <fcntl.h>
#include <libelf.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

typedef struct Reference {
  unsigned ends[2]; // the node that refers, and the one that is referred to
  bool leaves_object;
} Reference;

struct SymbolGraph {
  GStringChunk *names;
  GHashTable *symbols;
  GByteArray *is_defined; // for each node
  GArray *references;
};

static unsigned hash_name(const void *name) {
  return (unsigned)XXH3_64bits(name, strlen(name));
}

static unsigned add_nodes(SymbolGraph *graph, size_t count) {
  unsigned first = graph->is_defined->len;
  g_byte_array_set_size(graph->is_defined, first + (unsigned)count);
  memset(graph->is_defined->data + first, 0, count);
  return first;
}

SymbolGraph *symbol_graph_new() {
  SymbolGraph *graph = g_new(SymbolGraph, 1);
  *graph = (SymbolGraph){.names = g_string_chunk_new(1 << 20),
                         .symbols = g_hash_table_new(hash_name, g_str_equal),
                         .is_defined = g_byte_array_new(),
                         .references = g_array_new(false, false, sizeof(Reference))};
  add_nodes(graph, 1); // so that 0 is no node
  return graph;
}

void symbol_graph_free(SymbolGraph *graph) {
  g_string_chunk_free(graph->names);
  g_hash_table_unref(graph->symbols);
  g_byte_array_unref(graph->is_defined);
  g_array_unref(graph->references);
  g_free(graph);
}

GHashTable *symbol_graph_symbols(const SymbolGraph *graph) {
  return graph->symbols;
}

static unsigned symbol_node(SymbolGraph *graph, const char *name) {
  unsigned node = GPOINTER_TO_UINT(g_hash_table_lookup(graph->symbols, name));
  if (!node) {
    node = add_nodes(graph, 1);
    g_hash_table_insert(graph->symbols, g_string_chunk_insert(graph->names, name),
                        GUINT_TO_POINTER(node));
  }
  return node;
}

static void add_reference(SymbolGraph *graph, unsigned from, unsigned to, bool leaves_object) {
  g_array_append_vals(graph->references, &(Reference){{from, to}, leaves_object}, 1);
}

typedef struct Object {
  Elf *elf;
  size_t section_count, section_names;
  unsigned first_node; // its sections have consecutive nodes
  const Elf64_Sym *symbols;
  size_t symbol_count, symbol_names;
  const Elf64_Word *large_indices; // each symbol's section, if st_shndx is too narrow for it
} Object;

static const void *section_data(Elf_Scn *section, size_t entry_size, size_t *count) {
  const Elf_Data *data = elf_getdata(section, nullptr);
  *count = data && data->d_buf ? data->d_size / entry_size : 0;
  return *count ? data->d_buf : nullptr;
}

static const char *symbol_name(const Object *object, size_t index) {
  const char *name = elf_strptr(object->elf, object->symbol_names, object->symbols[index].st_name);
  return name ? name : "";
}

// The node that each symbol stands for in this object: its own section if it defines the symbol.
static unsigned *read_symbols(SymbolGraph *graph, const Object *object, ObjectContents *contents) {
  unsigned *nodes = g_new0(unsigned, object->symbol_count);
  for (size_t i = 1; i < object->symbol_count; i++) {
    size_t section = object->symbols[i].st_shndx;
    if (section >= SHN_LORESERVE)
      section = section == SHN_XINDEX && object->large_indices ? object->large_indices[i] : 0;
    bool is_here = section && section < object->section_count;
    int binding = ELF64_ST_BIND(object->symbols[i].st_info);
    unsigned global = binding == STB_LOCAL ? 0 : symbol_node(graph, symbol_name(object, i));
    nodes[i] = is_here ? object->first_node + (unsigned)section : global;
    if (is_here && global && !graph->is_defined->data[global]) {
      graph->is_defined->data[global] = true;
      add_reference(graph, global, nodes[i], false);
    }
    if (is_here && binding == STB_GLOBAL && contents)
      g_ptr_array_add(contents->definitions,
                      g_string_chunk_insert(graph->names, symbol_name(object, i)));
  }
  return nodes;
}

// Adds the object's references to the graph. Unless `hashes` is NULL, the names that a section
// refers to are mixed into its hash.
static void read_relocations(SymbolGraph *graph, const Object *object, const unsigned *nodes,
                             uint64_t *hashes) {
  g_autofree size_t *last_user = g_new0(size_t, object->symbol_count);
  for (Elf_Scn *section = nullptr; (section = elf_nextscn(object->elf, section));) {
    const Elf64_Shdr *header = elf64_getshdr(section);
    if (header->sh_type != SHT_RELA || header->sh_info >= object->section_count ||
        !(elf64_getshdr(elf_getscn(object->elf, header->sh_info))->sh_flags & SHF_ALLOC))
      continue;
    size_t count = 0, user = header->sh_info;
    const Elf64_Rela *relocations = section_data(section, sizeof *relocations, &count);
    for (size_t i = 0; i < count; i++) {
      size_t symbol = ELF64_R_SYM(relocations[i].r_info);
      if (symbol >= object->symbol_count || !nodes[symbol])
        continue;
      if (last_user[symbol] != user)
        add_reference(graph, object->first_node + (unsigned)user, nodes[symbol],
                      object->symbols[symbol].st_shndx == SHN_UNDEF);
      last_user[symbol] = user;
      // The compiler numbers its own labels, so an edit elsewhere renames them.
      if (hashes && ELF64_ST_BIND(object->symbols[symbol].st_info) != STB_LOCAL)
        hashes[user] = hashes[user] * 31 + hash_name(symbol_name(object, symbol));
    }
  }
}

static void list_sections(const Object *object, const uint64_t *hashes, GArray *sections) {
  for (unsigned i = 1; i < object->section_count; i++) {
    Elf_Scn *section = elf_getscn(object->elf, i);
    const Elf64_Shdr *header = elf64_getshdr(section);
    const char *name = elf_strptr(object->elf, object->section_names, header->sh_name);
    Section entry = {.node = object->first_node + i};
    size_t size = 0;
    if (name && header->sh_flags & SHF_EXECINSTR) {
      const void *bytes = section_data(section, 1, &size);
      entry.code = XXH3_64bits_withSeed(bytes, size, hashes[i] + hash_name(name));
    }
    g_array_append_val(sections, entry);
  }
}

static void add_object(SymbolGraph *graph, Elf *elf, ObjectContents *contents) {
  Object object = {.elf = elf};
  if (!elf64_getehdr(elf) || elf_getshdrnum(elf, &object.section_count) != 0 ||
      elf_getshdrstrndx(elf, &object.section_names) != 0)
    return;
  for (Elf_Scn *section = nullptr; (section = elf_nextscn(elf, section));) {
    const Elf64_Shdr *header = elf64_getshdr(section);
    size_t count = 0;
    if (!header)
      return;
    if (header->sh_type == SHT_SYMTAB) {
      object.symbols = section_data(section, sizeof(Elf64_Sym), &object.symbol_count);
      object.symbol_names = header->sh_link;
    } else if (header->sh_type == SHT_SYMTAB_SHNDX) {
      object.large_indices = section_data(section, sizeof(Elf64_Word), &count);
    }
  }
  object.first_node = add_nodes(graph, object.section_count);
  g_autofree unsigned *nodes = read_symbols(graph, &object, contents);
  g_autofree uint64_t *hashes = contents ? g_new0(uint64_t, object.section_count) : nullptr;
  read_relocations(graph, &object, nodes, hashes);
  if (contents)
    list_sections(&object, hashes, contents->sections);
}

bool symbol_graph_add(SymbolGraph *graph, const char *path, ObjectContents *contents,
                      GError **error) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return fail(error, "%s: %s", path, g_strerror(errno));
  elf_version(EV_CURRENT);
  Elf *file = elf_begin(descriptor, ELF_C_READ_MMAP, nullptr), *member = nullptr;
  // A file that is no archive counts as its own only member.
  for (Elf_Cmd next = ELF_C_READ_MMAP; file && (member = elf_begin(descriptor, next, file));) {
    add_object(graph, member, contents);
    next = elf_next(member);
    elf_end(member);
  }
  elf_end(file);
  close(descriptor);
  return true;
}

// Sweeps until nothing changes. Paths are short, so that is quicker than indexing the references.
uint8_t *symbol_graph_distances(const SymbolGraph *graph, const GArray *starts,
                                Direction direction) {
  uint8_t *distances =
      memset(g_malloc(graph->is_defined->len), UNREACHABLE, graph->is_defined->len);
  for (unsigned i = 0; i < starts->len; i++)
    distances[g_array_index(starts, unsigned, i)] = 0;
  const Reference *references = (const Reference *)graph->references->data;
  unsigned count = graph->references->len;
  for (bool changed = true, backward = false; changed; backward = !backward) {
    changed = false;
    for (unsigned i = 0; i < count; i++) {
      const Reference *reference = &references[backward ? count - 1 - i : i];
      unsigned distance =
          distances[reference->ends[direction == TO_CALLERS]] + reference->leaves_object;
      uint8_t *known = &distances[reference->ends[direction == TO_CALLEES]];
      if (distance < *known) {
        *known = (uint8_t)distance;
        changed = true;
      }
    }
  }
  return distances;
}
