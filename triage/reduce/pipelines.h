// Makes the pipeline of a `passes` step shorter.
#pragma once

#include <glib.h>

// The pipeline without its element of that number, at any depth and counted from 0; or, if it is
// the only one in its list, unchanged. An adaptor that is the whole pipeline leaves its passes.
// NULL past the last. The caller frees it.
char *pipeline_without(const char *pipeline, unsigned element);
