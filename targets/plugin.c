#include "targets/plugin.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

Plugin *plugin_new(const char *path) {
  return g_memdup2(&(Plugin){.path = g_canonicalize_filename(path, nullptr)}, sizeof(Plugin));
}

void plugin_free(Plugin *plugin) {
  g_free(plugin->path);
  g_free(plugin);
}

static int find_bounds(struct dl_phdr_info *object, [[maybe_unused]] size_t size, void *context) {
  Plugin *plugin = context;
  plugin->begin = plugin->end = object->dlpi_addr;
  for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
       part++)
    plugin->end = MAX(plugin->end, object->dlpi_addr + part->p_vaddr + part->p_memsz);
  return (uintptr_t)plugin->entry - plugin->begin < plugin->end - plugin->begin;
}

static void send_stdout_to_stderr() {
  fflush(stdout);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

// Standard output holds irshake's results, so what a plugin's constructors and destructors print
// goes to standard error. Exit handlers run in reverse order, so ours runs before the plugin's.
static void *open_quietly(const char *path) {
  int results = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  send_stdout_to_stderr();
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  fflush(stdout);
  if (results >= 0) {
    dup2(results, STDOUT_FILENO);
    close(results);
  }
  atexit(send_stdout_to_stderr);
  return library;
}

bool plugin_load(Plugin *plugin, const char *adapter_path, GError **error) {
  static const char any_llvm_symbol[] = "LLVMContextCreate";
  static void *host;
  void *adapter = dlopen(adapter_path, RTLD_NOW | RTLD_NOLOAD | (host ? 0 : RTLD_GLOBAL));
  if (host && adapter != host)
    return fail(error, "%s: one command can load plugins into only one LLVM", plugin->path);
  host = adapter;
  void *library = open_quietly(plugin->path);
  if (!library)
    return fail(error, "%s%s", dlerror(),
                g_file_test(plugin->path, G_FILE_TEST_EXISTS)
                    ? "; is it a pass plugin, built for this LLVM?"
                    : "");
  void *own_llvm = dlsym(library, any_llvm_symbol);
  if (own_llvm && own_llvm != dlsym(host, any_llvm_symbol))
    return fail(error, "%s is linked with another LLVM; choose that one with --llvm", plugin->path);
  if (!(plugin->entry = dlsym(library, "llvmGetPassPluginInfo")))
    return fail(error, "%s is no pass plugin: it lacks llvmGetPassPluginInfo", plugin->path);
  dl_iterate_phdr(find_bounds, plugin);
  return true;
}

const Plugin *plugins_find(const GPtrArray *plugins, const char *path) {
  for (unsigned i = 0; plugins && i < plugins->len; i++)
    if (strcmp(((const Plugin *)plugins->pdata[i])->path, path) == 0)
      return plugins->pdata[i];
  return nullptr;
}

const Plugin *plugins_holding(const GPtrArray *plugins, const void *address) {
  for (unsigned i = 0; plugins && i < plugins->len; i++) {
    const Plugin *plugin = plugins->pdata[i];
    if ((uintptr_t)address >= plugin->begin && (uintptr_t)address < plugin->end)
      return plugin;
  }
  return nullptr;
}
