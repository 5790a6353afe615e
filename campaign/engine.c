#include "campaign/engine.h"

#include "targets/cache.h"
#include "targets/process.h"
#include "targets/unit.h"

enum { FRESH_SEEDS = 32 };

// harness/ and what it includes, put here by cmake/embed.cmake.
extern const SourceFile harness_sources[];

static const char *const names[] = {"builtin", "libfuzzer", "afl"};

const char *engine_name(EngineKind kind) {
  return names[kind];
}

bool engine_parse(const char *name, EngineKind *kind, GError **error) {
  for (*kind = 0; *kind < G_N_ELEMENTS(names); ++*kind)
    if (strcmp(name, names[*kind]) == 0)
      return true;
  return fail(error, "the engines are builtin, libfuzzer and afl; not '%s'", name);
}

// --- Building

static char *find_program(const char *name, const char *package, GError **error) {
  g_autofree char *path = g_find_program_in_path(name);
  if (!path)
    return fail(error, "%s was not found; install the package %s", name, package), nullptr;
  return g_canonicalize_filename(path, nullptr);
}

static char *name_entry(const char *pattern, const char *compiler, const char *arguments) {
  g_autoptr(GString) all = g_string_new(compiler);
  g_string_append(all, arguments);
  for (const SourceFile *file = harness_sources; file->name; file++)
    g_string_append_len(all, file->bytes, (gssize)file->size);
  g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_MD5, all->str, (gssize)all->len);
  g_string_replace(g_string_assign(all, pattern), "*", key, 1);
  return cache_path(all->str);
}

// Returns the path of a cache entry, named by `pattern` with a hash in place of its star. The entry
// is safe from eviction while this process runs.
static char *compile(const char *pattern, const char *compiler, const char *arguments,
                     GError **error) {
  g_autoptr(Unit) unit = unit_new(nullptr, UNIT_OURS);
  for (const SourceFile *file = harness_sources; file->name; file++)
    g_array_append_vals(unit->files, file, 1);
  g_autofree char *entry = name_entry(pattern, compiler, arguments);
  if (cache_pin(entry) >= 0)
    return g_steal_pointer(&entry);
  g_autoptr(Workspace) workspace = workspace_open(entry, error);
  g_autoptr(GPtrArray) command = words_new();
  g_autoptr(GPtrArray) commands = g_ptr_array_new();
  g_ptr_array_add(commands, command);
  // The harness stays C11, since AFL++ is tied to the clang that it was built for, often an old
  // one.
  words_add(command, compiler, "-std=gnu11", "-O2", "-D_GNU_SOURCE", "-I.", "-o", "result",
            "generators/genome.c", "generators/features.c", nullptr);
  bool succeeded = false;
  if (!workspace || !words_add_split(command, arguments, error) ||
      !unit_write(unit, workspace->folder, error))
    return nullptr;
  // Another process may have built the entry while this one waited for the lock.
  if (!g_file_test(entry, G_FILE_TEST_EXISTS) &&
      (!process_run_all(commands, workspace->folder, &succeeded, error) ||
       !workspace_publish(workspace, "result", entry, error)))
    return nullptr;
  cache_pin(entry);
  return g_steal_pointer(&entry);
}

static bool build_libfuzzer(Engine *engine, GError **error) {
  g_autofree char *clang = find_program("clang", "clang, and libclang-rt-N-dev with it", error);
  if (!clang)
    return false;
  g_autoptr(GError) problem = nullptr;
  engine->harness = compile("libfuzzer-*.bin", clang,
                            "-fsanitize=fuzzer harness/harness.c harness/mutator.c", &problem);
  // Debian's clang only recommends the package that holds libFuzzer.
  return engine->harness ||
         fail(error,
              "%s; if libclang_rt.fuzzer is missing, install the package libclang-rt-N-dev "
              "for this clang",
              problem->message);
}

static bool build_afl(Engine *engine, GError **error) {
  g_autofree char *fuzzer = find_program("afl-fuzz", "afl++", error);
  g_autofree char *wrapper = fuzzer ? find_program("afl-clang-fast", "afl++", error) : nullptr;
  g_autofree char *clang = wrapper ? find_program("clang", "clang", error) : nullptr;
  // To the wrapper, this flag means AFL++'s driver for persistent mode.
  return clang &&
         (engine->harness =
              compile("afl-*.bin", wrapper, "-fsanitize=fuzzer harness/harness.c", error)) &&
         (engine->mutator =
              compile("afl-mutator-*.so", clang, "-shared -fPIC harness/mutator.c", error));
}

bool engine_build(Engine *engine, GError **error) {
  if (engine->kind == ENGINE_BUILTIN ||
      (engine->kind == ENGINE_AFL ? build_afl : build_libfuzzer)(engine, error))
    return true;
  g_prefix_error(error, "cannot use engine %s: ", engine_name(engine->kind));
  return false;
}

void engine_clear(Engine *engine) {
  g_clear_pointer(&engine->harness, g_free);
  g_clear_pointer(&engine->mutator, g_free);
}

// --- Inputs

bool engine_write_seeds(const char *folder, const Genome *genomes, unsigned count, uint64_t seed,
                        GError **error) {
  g_autoptr(Unit) unit = unit_new(nullptr, UNIT_OURS);
  Genome fresh[FRESH_SEEDS];
  Random random = {seed};
  for (unsigned i = 0; i < FRESH_SEEDS + count; i++) {
    if (i < FRESH_SEEDS)
      fresh[i] = genome_from_seed(random_next(&random));
    const Genome *genome = i < FRESH_SEEDS ? &fresh[i] : &genomes[i - FRESH_SEEDS];
    SourceFile file = {g_strdup_printf("seeds/%u", i), (const char *)genome, sizeof *genome};
    g_array_append_val(unit->files, file);
    g_ptr_array_add(unit->storage, (char *)file.name);
  }
  return unit_write(unit, folder, error);
}

// Any bytes are a genome, so a damaged case could pass for one. A file counts as an input only if
// it has a name that an engine gives, or is binary and has exactly a genome's size.
bool engine_read_input(const char *path, Genome *genome) {
  g_autofree char *name = g_path_get_basename(path);
  if (g_str_has_suffix(name, ".case") || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return false;
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, nullptr);
  if (!file)
    return false;
  const char *bytes = g_mapped_file_get_contents(file);
  size_t size = g_mapped_file_get_length(file);
  *genome = genome_from_bytes(bytes, size);
  return g_regex_match_simple("^(crash-[0-9a-f]{40}$|id:[0-9]{6})", name, G_REGEX_RAW, 0) ||
         (size == sizeof *genome && !g_utf8_validate_len(bytes, size, nullptr));
}
