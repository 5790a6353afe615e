// Ctrl-C and SIGTERM, for the commands that stop cleanly.
#pragma once

void interrupt_catch();
bool interrupt_came();
