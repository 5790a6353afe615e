// Ctrl-C and SIGTERM, for the commands that stop cleanly.
#pragma once

#include <stdbool.h>

void interrupt_catch(void);
bool interrupt_came(void);
