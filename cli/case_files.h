// Reads the cases under a path.
#pragma once

#include "core/case.h"

// Adds the case at the path, or those in that folder, to an array of Case.
bool case_files_read(GPtrArray *cases, const char *path, GError **error);
