// Finds LLVM builds that are installed or in a build tree. Every command does this, so it has to be
// quick: llvm-config is run only for a build whose libraries lie in another prefix.
#pragma once

#include "targets/target.h"

// Describes an install prefix or a build tree. The target is named by its real path.
Target *stock_read(const char *prefix, GError **error);

// The supported builds in the usual places. The first of each release is named by its number.
GPtrArray *stock_list();

// As target_find, without the added names.
Target *stock_find(const char *specification, GError **error);
