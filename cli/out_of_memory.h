// GLib ends the process with a trap when an allocation fails. This makes it an ordinary error.
#pragma once

void out_of_memory_catch();

// Names the input that is being read, for the message.
void out_of_memory_blame(const char *input);
