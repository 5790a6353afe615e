// The libraries of a build that an adapter is linked with, and llvm-config, which knows them.
#pragma once

#include "targets/target.h"

// llvm-config's answer, whole or split into words.
char *llvm_config_text(const Target *target, const char *question, GError **error);
GPtrArray *llvm_config_words(const Target *target, const char *question, GError **error);

// The parts of LLVM that an adapter needs, with spaces between them.
const char *libraries_components(bool passes);
// The same as targets of LLVM's build system, with llvm-config. Building these brings all that they
// depend on up to date.
char *libraries_build_targets(bool passes);

// Whether the build has this component, such as "Core", as a library of any kind.
bool libraries_have(const char *library_folder, const char *component);
bool libraries_take_overlay(const Target *target);
// Whether the adapter holds its own copy of LLVM's code, or else loads the shared libraries.
bool libraries_are_static(const Target *target);

// The paths of the archives, objects or shared libraries, in the order of linking. `overlay`, of
// Unit, may be NULL; the objects that it replaces are left out, but not the members of archives.
GPtrArray *libraries_list(const Target *target, bool passes, const GPtrArray *overlay,
                          GError **error);
