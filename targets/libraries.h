// The libraries of a build that an adapter is linked with, and llvm-config, which knows them.
#pragma once

#include "targets/target.h"

// llvm-config's answer, whole or split into words.
char *llvm_config_text(const Target *target, const char *question, GError **error);
GPtrArray *llvm_config_words(const Target *target, const char *question, GError **error);

// The parts of LLVM that an adapter needs, with spaces between them.
const char *libraries_components(bool passes);
// The ninja targets that build those parts and llvm-config, with all that they depend on.
char *libraries_build_targets(bool passes);

// Whether the build has this component, such as "Core", as a library of any kind.
bool libraries_have(const char *library_folder, const char *component);
bool libraries_take_overlay(const Target *target);
// Whether the adapter holds its own copy of LLVM's code, or else loads the shared libraries.
bool libraries_are_static(const Target *target);

// Linker arguments that include the system libraries which LLVM needs, by path or with -l.
GPtrArray *libraries_of_system(const Target *target, GError **error);

// The paths of the archives, objects or shared libraries, in the order of linking. `overlay`, of
// Unit, may be NULL. Objects that the overlay replaces are left out; archives are listed whole.
GPtrArray *libraries_list(const Target *target, bool passes, const GPtrArray *overlay,
                          GError **error);
