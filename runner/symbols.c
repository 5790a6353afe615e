#include "runner/symbols.h"

#include "targets/adapter.h"
#include "targets/plugin.h"

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_NAME = 4096 };

// Each object gets a session of its own: libdw's picture of a whole process goes stale when another
// adapter is loaded.
static Dwfl_Module *find_module(const void *address) {
  static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                           .find_debuginfo = dwfl_build_id_find_debuginfo};
  static GHashTable *modules; // by the address at which each is loaded
  if (!modules)
    modules = g_hash_table_new(nullptr, nullptr);
  Dl_info object;
  if (!dladdr(address, &object))
    return nullptr;
  Dwfl_Module *module = g_hash_table_lookup(modules, object.dli_fbase);
  if (module)
    return module;
  Dwfl *process = dwfl_begin(&callbacks);
  dwfl_linux_proc_report(process, getpid());
  dwfl_report_end(process, nullptr, nullptr);
  module = dwfl_addrmodule(process, (uintptr_t)address);
  g_hash_table_insert(modules, object.dli_fbase, module);
  return module;
}

typedef struct Symbol {
  uintptr_t start, size;
  const char *name;
} Symbol;

// libdw's own look-up decodes the whole symbol table each time, so it is decoded once here.
static const char *find_symbol(Dwfl_Module *module, uintptr_t address) {
  void **cache = nullptr;
  dwfl_module_info(module, &cache, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  if (!*cache) {
    *cache = g_array_new(false, false, sizeof(Symbol));
    for (int i = dwfl_module_getsymtab(module); i-- > 0;) {
      GElf_Sym entry;
      GElf_Addr start = 0;
      const char *name =
          dwfl_module_getsym_info(module, i, &entry, &start, nullptr, nullptr, nullptr);
      if (name && GELF_ST_TYPE(entry.st_info) == STT_FUNC)
        g_array_append_vals(*cache, &(Symbol){start, entry.st_size, name}, 1);
    }
  }
  const GArray *symbols = *cache;
  for (unsigned i = 0; i < symbols->len; i++) {
    const Symbol *symbol = &g_array_index(symbols, Symbol, i);
    if (address - symbol->start < symbol->size)
      return symbol->name;
  }
  return nullptr;
}

// Leaves out what differs between builds: template arguments, and the compiler's suffixes.
static void simplify(char *name) {
  static const char anonymous[] = "(anonymous namespace)::";
  char *out = name;
  unsigned depth = 0;
  for (const char *at = name; *at; at++) {
    bool is_operator = at - name >= 8 && strncmp(at - 8, "operator", 8) == 0;
    if (g_str_has_prefix(at, anonymous))
      at += strlen(anonymous) - 1;
    else if (*at == '<' && !is_operator)
      depth++;
    else if (*at == '>' && depth)
      depth--;
    else if (!depth)
      *out++ = *at;
  }
  *out = '\0';
}

static Origin origin_of(const char *name, Dwfl_Module *module) {
  static const char *const reporters[] = {"llvm::report_fatal_error",
                                          "llvm::llvm_unreachable",
                                          "llvm::report_bad_alloc",
                                          "llvm::reportFatal",
                                          "std::",
                                          "operator "};
  if (g_str_has_prefix(name, "irshake::") || g_str_has_prefix(name, "Session::") ||
      module == find_module(simplify))
    return ORIGIN_IRSHAKE;
  for (size_t i = 0; i < G_N_ELEMENTS(reporters); i++)
    if (g_str_has_prefix(name, reporters[i]))
      return ORIGIN_RUNTIME;
  const char *file = module ? dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr,
                                               nullptr, nullptr)
                            : "";
  return !module || strstr(file, "/libc.") || strstr(file, "/libstdc++.") ||
                 strstr(file, "/libasan") || strstr(file, "/libgcc_s.") || *file == '['
             ? ORIGIN_RUNTIME
             : ORIGIN_LLVM;
}

const Frame *symbols_name_frame(const Target *target, const void *address, bool is_return_address) {
  static GHashTable *frames;
  if (!frames)
    frames = g_hash_table_new(nullptr, nullptr);
  const char *inside = (const char *)address - is_return_address;
  Frame *frame = g_hash_table_lookup(frames, inside);
  if (frame)
    return frame;
  Dwfl_Module *module = find_module(inside);
  const char *found = module ? find_symbol(module, (uintptr_t)inside) : nullptr;
  g_autofree char *symbol = found ? g_strndup(found, strcspn(found, ".@")) : g_strdup("?");
  char name[LONGEST_NAME];
  target->adapter->demangle(symbol, name, sizeof name);
  simplify(name);
  size_t size = strlen(name) + 1;
  frame = g_malloc(sizeof *frame + size);
  frame->origin = origin_of(name, module);
  // What a plugin has compiled from LLVM's headers is still LLVM's.
  if (frame->origin == ORIGIN_LLVM && plugins_holding(target->plugins, inside) &&
      !g_str_has_prefix(name, "llvm::") && found)
    frame->origin = ORIGIN_PLUGIN;
  memcpy(frame->name, name, size);
  g_hash_table_insert(frames, (void *)inside, frame);
  return frame;
}

bool symbols_is_inspector(const Target *target, const void *address) {
  const char *name = symbols_name_frame(target, address, true)->name;
  return g_str_has_prefix(name, "irshake::describe") || strcmp(name, "irshake::canonical") == 0;
}
