// What the text of a pass pipeline may ask for. It comes from a case, and so from anyone.
#pragma once

// Whether it names a pass that reads or writes a file or starts a program. The text or the IR
// chooses those files, so such a pipeline is never run.
bool pipeline_reaches_outside(const char *text);
