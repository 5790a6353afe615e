// What `findings` and `show` both print.
#pragma once

#include "results/query.h"

#include <jansson.h>

json_t *findings_json(const FindingSummary *finding);
