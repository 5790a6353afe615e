// A C++ translation unit held in memory, so that what is hashed is exactly what gets compiled.
#pragma once

#include "core/error.h"

typedef struct SourceFile {
  const char *name; // a relative path
  const char *bytes;
  size_t size;
} SourceFile;

// The sources of the adapter and the coverage hooks, put here by cmake/embed.cmake. The last entry
// has no name.
extern const SourceFile embedded_sources[];

typedef enum UnitRole { UNIT_OURS, UNIT_LLVM } UnitRole;

typedef struct Unit {
  char *main; // the name of the file to compile
  UnitRole role;
  GArray *files;      // of SourceFile: the main file and what it may include
  GPtrArray *storage; // owns the names and bytes that were read from disk
} Unit;

Unit *unit_new(const char *main, UnitRole role);
void unit_free(Unit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unit, unit_free)

// A unit that sees all the embedded sources.
Unit *unit_new_embedded(const char *main);

// Adds a file, and takes over its text.
void unit_take_file(Unit *unit, const char *name, char *text);
bool unit_has_file(const Unit *unit, const char *name);

// Writes all its files below `folder`.
bool unit_write(const Unit *unit, const char *folder, GError **error);
