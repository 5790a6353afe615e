#include "targets/unit.h"

#include <string.h>

Unit *unit_new(const char *main, UnitRole role) {
  Unit *unit = g_new(Unit, 1);
  *unit = (Unit){.main = g_strdup(main),
                 .role = role,
                 .files = g_array_new(false, false, sizeof(SourceFile)),
                 .storage = g_ptr_array_new_with_free_func(g_free)};
  return unit;
}

void unit_free(Unit *unit) {
  g_array_unref(unit->files);
  g_ptr_array_unref(unit->storage);
  g_free(unit->main);
  g_free(unit);
}

Unit *unit_new_embedded(const char *main) {
  Unit *unit = unit_new(main, UNIT_OURS);
  for (const SourceFile *file = embedded_sources; file->name; file++)
    g_array_append_vals(unit->files, file, 1);
  return unit;
}

void unit_take_file(Unit *unit, const char *name, char *text) {
  SourceFile file = {.name = g_strdup(name), .bytes = text, .size = strlen(text)};
  g_array_append_val(unit->files, file);
  g_ptr_array_add(unit->storage, (char *)file.name);
  g_ptr_array_add(unit->storage, text);
}

bool unit_has_file(const Unit *unit, const char *name) {
  for (unsigned i = 0; i < unit->files->len; i++)
    if (strcmp(g_array_index(unit->files, SourceFile, i).name, name) == 0)
      return true;
  return false;
}

bool unit_write(const Unit *unit, const char *folder, GError **error) {
  for (unsigned i = 0; i < unit->files->len; i++) {
    const SourceFile *file = &g_array_index(unit->files, SourceFile, i);
    g_autofree char *path = g_build_filename(folder, file->name, nullptr);
    g_autofree char *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, 0777); // a failure shows in the next call
    if (!g_file_set_contents_full(path, file->bytes, (gssize)file->size, G_FILE_SET_CONTENTS_NONE,
                                  0666, error))
      return false;
  }
  return true;
}
