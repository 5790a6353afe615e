// The user's pass plugins. They are loaded before any worker is forked, so that the parent
// process can symbolize a worker's stack.
#pragma once

#include "core/error.h"

#include <stdint.h>

typedef struct Plugin {
  char *path;
  void *entry;          // llvmGetPassPluginInfo; NULL until it is loaded
  uintptr_t begin, end; // of its code and data
} Plugin;

Plugin *plugin_new(const char *path);
void plugin_free(Plugin *plugin);

// Binds the plugin to the LLVM inside an adapter that is loaded and exports it. All the plugins of
// a process must name the same adapter, since a process has one set of global symbols.
bool plugin_load(Plugin *plugin, const char *adapter_path, GError **error);

// These return the plugin that has the path or holds the address, or NULL. `plugins` may be NULL.
const Plugin *plugins_find(const GPtrArray *plugins, const char *path);
const Plugin *plugins_holding(const GPtrArray *plugins, const void *address);
