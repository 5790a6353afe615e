#include "targets/shared.h"

#include "targets/cache.h"
#include "targets/libraries.h"
#include "targets/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <libelf.h>
#include <stdio.h>
#include <string.h>

static const char stem[] = "libLLVM";

typedef struct Loader {
  const Target *target;
  // Replaces `stem` in the libraries' names, unless it is empty. The two have the same length, so
  // that no offset in a file changes.
  char new_stem[sizeof stem];
  GHashTable *loaded; // the names of the libraries loaded so far
} Loader;

// Lists the LLVM libraries that an ELF image needs. With `new_stem`, this also renames them and the
// image, and makes STB_GNU_UNIQUE symbols weak, since the loader would share those between builds.
static GPtrArray *visit_image(char *image, size_t size, const char *new_stem) {
  GPtrArray *needed = words_new();
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  elf_version(EV_CURRENT);
  Elf *elf = elf_memory(image, size);
  for (Elf_Scn *section = nullptr; (section = elf_nextscn(elf, section));) {
    const Elf64_Shdr *header = elf64_getshdr(section);
    if (!header || header->sh_offset > size || header->sh_size > size - header->sh_offset)
      continue;
    char *begin = image + header->sh_offset, *end = begin + header->sh_size;
    for (Elf64_Dyn *entry = (void *)begin; header->sh_type == SHT_DYNAMIC && (char *)entry < end;
         entry++) {
      bool is_name = entry->d_tag == DT_NEEDED || entry->d_tag == DT_SONAME;
      const char *name = is_name ? elf_strptr(elf, header->sh_link, entry->d_un.d_val) : nullptr;
      if (!name || !g_str_has_prefix(name, stem))
        continue;
      if (entry->d_tag == DT_NEEDED)
        words_add(needed, name, nullptr);
      const Elf64_Shdr *strings = elf64_getshdr(elf_getscn(elf, header->sh_link));
      g_ptr_array_add(names, image + strings->sh_offset + entry->d_un.d_val);
    }
    for (Elf64_Sym *symbol = (void *)begin;
         new_stem && header->sh_type == SHT_DYNSYM && (char *)symbol < end; symbol++)
      if (ELF64_ST_BIND(symbol->st_info) == STB_GNU_UNIQUE)
        symbol->st_info = ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbol->st_info));
  }
  for (unsigned i = 0; new_stem && i < names->len; i++)
    memcpy(names->pdata[i], new_stem, sizeof stem - 1);
  elf_end(elf);
  return needed;
}

// The copy stays pinned while we run.
static char *copy_renamed(const Loader *loader, const char *path, GMappedFile *file,
                          GError **error) {
  g_autofree char *base = g_path_get_basename(path);
  g_autofree char *identity = g_strconcat(loader->target->build, path, nullptr);
  g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_MD5, identity, -1);
  g_autofree char *name = g_strdup_printf("%.*s-%s.so", (int)strcspn(base, "-."), base, key);
  g_autofree char *entry = cache_path(name);
  if (cache_pin(entry) >= 0)
    return g_steal_pointer(&entry);
  g_autoptr(Workspace) workspace = workspace_open(entry, error);
  if (!workspace)
    return nullptr;
  g_autofree char *copy = g_build_filename(workspace->folder, name, nullptr);
  char *image = g_mapped_file_get_contents(file);
  size_t size = g_mapped_file_get_length(file);
  g_ptr_array_unref(visit_image(image, size, loader->new_stem));
  // Another process may have copied the library while this one waited for the lock.
  if (!g_file_test(entry, G_FILE_TEST_EXISTS) &&
      (!g_file_set_contents(copy, image, (gssize)size, error) ||
       !workspace_publish(workspace, name, entry, error)))
    return nullptr;
  cache_pin(entry);
  return g_steal_pointer(&entry);
}

static void *load(Loader *loader, const char *path, char **loaded, GError **error) {
  // The mapping is private, so it can be written to although the file cannot.
  g_autoptr(GMappedFile) file = nullptr;
  FILE *stream = fopen(path, "re");
  if (!stream)
    return fail(error, "%s: %s", path, g_strerror(errno)), nullptr;
  file = g_mapped_file_new_from_fd(fileno(stream), true, error);
  fclose(stream);
  if (!file)
    return nullptr;
  g_autoptr(GPtrArray) needed =
      visit_image(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), nullptr);
  for (unsigned i = 0; i < needed->len; i++) {
    g_autofree char *library =
        g_build_filename(loader->target->library_folder, needed->pdata[i], nullptr);
    if (g_hash_table_add(loader->loaded, g_strdup(needed->pdata[i])) &&
        !load(loader, library, nullptr, error))
      return nullptr;
  }
  g_autofree char *actual =
      *loader->new_stem ? copy_renamed(loader, path, file, error) : g_strdup(path);
  void *handle = actual ? dlopen(actual, RTLD_LOCAL | RTLD_NOW) : nullptr;
  if (actual && !handle)
    fail(error, "%s", dlerror());
  if (handle && loaded)
    *loaded = g_steal_pointer(&actual);
  return handle;
}

void *shared_open(const Target *target, const char *adapter_path, char **loaded, GError **error) {
  static char *first_folder;
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
  Loader loader = {.target = target, .loaded = names};
  if (!libraries_are_static(target) && !first_folder)
    first_folder = g_strdup(target->library_folder);
  if (!libraries_are_static(target) && strcmp(first_folder, target->library_folder) != 0) {
    if (target->plugins)
      return fail(error, "a plugin needs its LLVM to be the first of the shared builds"), nullptr;
    snprintf(loader.new_stem, sizeof stem, "%s", target->build);
  }
  return load(&loader, adapter_path, loaded, error);
}
