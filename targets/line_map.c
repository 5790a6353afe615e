#include "targets/line_map.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct Block {
  uintptr_t address; // within the adapter's file
  int edge;
} Block;

typedef struct Reader {
  const GPtrArray *names;
  GArray *blocks; // sorted by address; a block ends where the next starts
  const uint8_t *counters;
  GArray *result;
  Dwarf_Files *files;  // of the current unit
  GHashTable *indices; // remembers find_name's result for each path pointer of libdw's
} Reader;

static int by_address(gconstpointer first, gconstpointer second) {
  uintptr_t a = ((const Block *)first)->address, b = ((const Block *)second)->address;
  return (a > b) - (a < b);
}

static GArray *list_blocks(const Target *target) {
  GArray *blocks = g_array_new(false, false, sizeof(Block));
  Dl_info adapter = {};
  dladdr(target->adapter, &adapter);
  uintptr_t base = (uintptr_t)adapter.dli_fbase;
  for (size_t i = 0; i < target->edge_count; i++)
    if (target->edge_table[2 * i] > base) // a block that was optimized away has no address
      g_array_append_vals(blocks, &(Block){target->edge_table[2 * i] - base, (int)i}, 1);
  g_array_sort(blocks, by_address);
  return blocks;
}

// How many blocks start at or before the address.
static unsigned count_blocks(const GArray *blocks, uintptr_t address) {
  unsigned low = 0, high = blocks->len;
  while (low < high) {
    unsigned middle = low + (high - low) / 2;
    if (g_array_index(blocks, Block, middle).address <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// Returns 1 plus the path's index in `names`, or 0 if it is not there.
static unsigned find_name(Reader *reader, const char *path) {
  void *known = nullptr;
  if (!path || g_hash_table_lookup_extended(reader->indices, path, nullptr, &known))
    return GPOINTER_TO_UINT(known);
  // As far as the debug information knows, units are compiled in "/".
  g_autofree char *absolute = g_canonicalize_filename(path, "/");
  const char *name = absolute + strspn(absolute, "/");
  unsigned index = reader->names->len;
  while (index && strcmp(reader->names->pdata[index - 1], name) != 0)
    index--;
  g_hash_table_insert(reader->indices, (void *)path, GUINT_TO_POINTER(index));
  return index;
}

// The linker leaves dropped code at address 0, which lies before every block.
static void add_range(Reader *reader, unsigned file, unsigned line, uintptr_t begin,
                      uintptr_t end) {
  for (unsigned i = count_blocks(reader->blocks, begin),
                last = count_blocks(reader->blocks, end - 1);
       i <= last; i++) {
    int edge = i ? g_array_index(reader->blocks, Block, i - 1).edge : NO_EDGE;
    bool ran = edge != NO_EDGE && reader->counters[edge];
    g_array_append_vals(reader->result, &(LineEdge){file, line, edge, ran}, 1);
  }
}

static void read_line_table(Reader *reader, Dwarf_Die *unit) {
  Dwarf_Lines *rows = nullptr;
  size_t count = 0;
  if (dwarf_getsrclines(unit, &rows, &count) != 0)
    return;
  for (size_t i = 0; i < count; i++) {
    Dwarf_Line *row = dwarf_onesrcline(rows, i);
    unsigned file = find_name(reader, dwarf_linesrc(row, nullptr, nullptr));
    Dwarf_Addr address = 0;
    int line = 0;
    bool is_end = false;
    if (file && dwarf_lineaddr(row, &address) == 0 && dwarf_lineno(row, &line) == 0 && line > 0 &&
        dwarf_lineendsequence(row, &is_end) == 0 && !is_end)
      add_range(reader, file - 1, (unsigned)line, address, address + 1);
  }
}

static unsigned read_number(Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
  return (unsigned)number;
}

static void read_inlined_calls(Reader *reader, Dwarf_Die *parent) {
  Dwarf_Die entry;
  for (int done = dwarf_child(parent, &entry); !done; done = dwarf_siblingof(&entry, &entry)) {
    read_inlined_calls(reader, &entry);
    if (dwarf_tag(&entry) != DW_TAG_inlined_subroutine)
      continue;
    unsigned file =
        find_name(reader, dwarf_filesrc(reader->files, read_number(&entry, DW_AT_call_file),
                                        nullptr, nullptr));
    Dwarf_Addr base = 0, begin = 0, end = 0;
    for (ptrdiff_t at = 0; file && (at = dwarf_ranges(&entry, at, &base, &begin, &end)) > 0;)
      if (begin < end)
        add_range(reader, file - 1, read_number(&entry, DW_AT_call_line), begin, end);
  }
}

GArray *line_map_read(const Target *target, const GPtrArray *names, GError **error) {
  int descriptor = open(target->adapter_path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return fail(error, "%s: %s", target->adapter_path, g_strerror(errno)), nullptr;
  g_autoptr(GArray) blocks = list_blocks(target);
  g_autoptr(GHashTable) indices = g_hash_table_new(nullptr, nullptr);
  Reader reader = {.names = names,
                   .blocks = blocks,
                   .counters = target->edges,
                   .result = g_array_new(false, false, sizeof(LineEdge)),
                   .indices = indices};
  // An overlay that holds no code has no debug information.
  Dwarf *dwarf = dwarf_begin(descriptor, DWARF_C_READ);
  Dwarf_Die unit;
  for (Dwarf_CU *at = nullptr;
       dwarf && dwarf_get_units(dwarf, at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
    // A build with debug information of its own has units that are not the overlay's.
    Dwarf_Attribute folder;
    if (g_strcmp0(dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &folder)), "/") != 0 ||
        dwarf_getsrcfiles(&unit, &reader.files, nullptr) != 0)
      continue;
    read_line_table(&reader, &unit);
    read_inlined_calls(&reader, &unit);
  }
  dwarf_end(dwarf);
  close(descriptor);
  return reader.result;
}
