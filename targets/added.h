// The targets that the user has named: a small file for each in the configuration folder.
// added.c also holds target_add and target_remove.
#pragma once

#include "targets/target.h"

// In no particular order.
GPtrArray *added_names(GError **error);
bool added_exists(const char *name);
Target *added_read(const char *name, GError **error);
