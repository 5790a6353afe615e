// The command lines that compile and link an adapter.
#pragma once

#include "targets/target.h"
#include "targets/unit.h"

// Whether there is a compiler for coverage.
bool toolchain_has_clang();

// A recipe is the start of a command: the compiler as the user named it, and the flags that follow
// from the target's settings. Recipes go into the cache's keys, so making one starts no process.
GPtrArray *toolchain_compile_recipe(const Target *target, const Unit *unit, GError **error);
GPtrArray *toolchain_link_recipe(const Target *target, GError **error);

// Each completes a recipe: finds the compiler, and appends what llvm-config asks for.
bool toolchain_complete_compile(const Target *target, GPtrArray *recipe, GError **error);
// The objects, those of `units`, must be in the recipe already, because the libraries go last.
bool toolchain_complete_link(const Target *target, const GPtrArray *units, GPtrArray *recipe,
                             GError **error);

// The linker script that a link recipe names. Write it into the folder where the link runs.
#define TOOLCHAIN_EXPORTS "exports.map"
char *toolchain_exports(const Target *target);
