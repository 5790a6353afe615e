#include "targets/overlay.h"

#include "targets/unit.h"

#include <stdlib.h>
#include <string.h>

// The slowest to compile come first.
static const char *const subject_files[] = {"lib/IR/Constants.cpp",
                                            "lib/IR/Metadata.cpp",
                                            "lib/Transforms/Utils/CloneFunction.cpp",
                                            "lib/Linker/IRMover.cpp",
                                            "lib/IR/Value.cpp",
                                            "lib/Transforms/Utils/ValueMapper.cpp",
                                            "lib/IR/Globals.cpp",
                                            "lib/Linker/LinkModules.cpp",
                                            "lib/Transforms/Utils/CloneModule.cpp"};

// 0 if the tree does not say, as when only its lib/ folder was unpacked.
static unsigned source_release(const char *llvm_folder) {
  static const char *const places[] = {"../cmake/Modules/LLVMVersion.cmake", "CMakeLists.txt"};
  static const char setting[] = "set(LLVM_VERSION_MAJOR ";
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autofree char *path = g_build_filename(llvm_folder, places[i], NULL);
    g_autofree char *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, setting) : NULL;
    if (found)
      return (unsigned)g_ascii_strtoull(found + strlen(setting), NULL, 10);
  }
  return 0;
}

static char *find_llvm_folder(const char *source) {
  static const char *const places[] = {".", "llvm"};
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autofree char *folder = g_build_filename(source, places[i], NULL);
    g_autofree char *probe = g_build_filename(folder, subject_files[0], NULL);
    if (g_file_test(probe, G_FILE_TEST_IS_REGULAR))
      return realpath(folder, NULL);
  }
  return NULL;
}

char *overlay_locate(const char *source, const Target *base, GError **error) {
  g_autofree char *folder = find_llvm_folder(source);
  g_autofree char *archive = g_build_filename(base->library_folder, "libLLVMCore.a", NULL);
  unsigned release = folder ? source_release(folder) : 0;
  if (!folder)
    fail(error, "%s: not an LLVM source tree: it has no %s, nor has its llvm/ folder", source,
         subject_files[0]);
  else if (release && release != base->release)
    fail(error, "%s holds the source of LLVM %u, but %s is LLVM %u", source, release, base->prefix,
         base->release);
  else if (!g_file_test(archive, G_FILE_TEST_EXISTS))
    fail(error, "%s: --source needs LLVM's static libraries, and this build has none",
         base->prefix);
  else
    return g_steal_pointer(&folder);
  return NULL;
}

// The private headers lie beside the file that includes them.
static bool read_private_headers(Unit *unit, const char *llvm_folder, GError **error) {
  g_autofree char *parent = g_path_get_dirname(unit->main);
  g_autofree char *path = g_build_filename(llvm_folder, parent, NULL);
  g_autoptr(GDir) folder = g_dir_open(path, 0, error);
  if (!folder)
    return false;
  for (const char *file; (file = g_dir_read_name(folder));) {
    g_autofree char *name = g_build_filename(parent, file, NULL);
    if (file[0] != '.' && g_str_has_suffix(file, ".h") &&
        !unit_read_file(unit, llvm_folder, name, error))
      return false;
  }
  return true;
}

bool overlay_read_units(const char *llvm_folder, GPtrArray *units, GError **error) {
  for (size_t i = 0; i < G_N_ELEMENTS(subject_files); i++) {
    Unit *unit = unit_new(subject_files[i], UNIT_LLVM);
    g_ptr_array_add(units, unit);
    if (!unit_read_file(unit, llvm_folder, unit->main, error) ||
        !read_private_headers(unit, llvm_folder, error))
      return false;
  }
  return true;
}
