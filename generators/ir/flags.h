// Module flags. The family gives each key its behaviour and usual value, so that few links fail.
#pragma once

#include "generators/ir/generator.h"

void emit_module_flags(Generator *gen);
