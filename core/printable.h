// Makes text from outside safe to look at. Control characters, overrides of the writing direction
// and invalid UTF-8 become a backslash and two hex digits for each byte, as in LLVM's strings.
#pragma once

// Both return a new string. The second keeps line feeds and tabs.
char *printable_line(const char *text);
char *printable_lines(const char *text);
