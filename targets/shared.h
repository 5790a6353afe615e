// Loading an adapter together with the very shared libraries that it was linked with.
//
// The dynamic loader goes by name: it would take a library of that name that is loaded already, or
// one in LD_LIBRARY_PATH. So the libraries are loaded first, by their paths. Those of a second
// build are copied into the cache under other names, as is its adapter.
#pragma once

#include "targets/target.h"

// Returns the adapter's dlopen handle. *loaded gets the path of the adapter, or of its copy.
void *shared_open(const Target *target, const char *adapter_path, char **loaded, GError **error);
