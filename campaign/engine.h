// An engine chooses a campaign's genomes. This builds the programs that libFuzzer and AFL++ need.
#pragma once

#include "core/error.h"
#include "generators/genome.h"

typedef enum EngineKind { ENGINE_BUILTIN, ENGINE_LIBFUZZER, ENGINE_AFL } EngineKind;

// All zeros is the built-in engine.
typedef struct Engine {
  EngineKind kind;
  bool is_caller; // the user has started the engine, and its harness is on standard input
  // Files in the cache, after engine_build. Only AFL++ has its mutator in a file of its own.
  char *harness, *mutator;
} Engine;

const char *engine_name(EngineKind kind);
bool engine_parse(const char *name, EngineKind *kind, GError **error);

// Compiles harness/ for the engine unless that is cached. If the engine is missing, the error names
// its package.
bool engine_build(Engine *engine, GError **error);
void engine_clear(Engine *engine);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Engine, engine_clear)

// Makes the folder "seeds" in `folder`, with the given genomes and a few fresh ones.
bool engine_write_seeds(const char *folder, const Genome *genomes, unsigned count, uint64_t seed,
                        GError **error);

// Whether the file is an input that an engine has written, and if so its genome.
bool engine_read_input(const char *path, Genome *genome);
