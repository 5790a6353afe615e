#include "generators/module.h"

#include "generators/ir/debug_info.h"
#include "generators/ir/emit.h"
#include "generators/ir/flags.h"
#include "generators/ir/globals.h"
#include "generators/ir/metadata.h"

// Modules that disagree here still link, with a warning. All have 64-bit pointers.
static void emit_target(Generator *gen) {
  if (!HAS(gen, TARGET_INFO))
    return;
  emit(gen, "source_filename = \"`a|b`.c\"\n");
  Random outer = enter_family(gen, TOPIC_TARGET, departs(gen, 20));
  if (!departs(gen, 20))
    emit(gen, "target datalayout = \"`e-m:e-i64:64-n8:16:32:64-S128|E-i64:64|e-p1:64:64-i32:64`\"\n"
              "target triple = \"`x86_64-unknown-linux-gnu|aarch64-unknown-linux-gnu|"
              "x86_64-pc-windows-msvc|x86_64-apple-macosx11.0.0|x86_64-apple-macosx12.0.0|"
              "armv7-unknown-linux-gnueabi|thumbv7-unknown-linux-gnueabi|nvptx64-nvidia-cuda|"
              "nvptx64-nvidia-gpulibs`\"\n");
  gen->random = outer;
  for (unsigned left = below(gen, 3); left > 0; left--)
    emit(gen, "module asm`||{ASSEMBLY_PROPERTIES}(target_cpu: \"generic\")` \"`nop|.text`\"\n");
}

static void append_and_free(GString *out, GString *part) {
  g_string_append_len(out, part->str, (gssize)part->len);
  g_string_free(part, true);
}

void module_generate(const ModulePlan *plan, uint64_t seed, unsigned size, GString *out) {
  enum { USUAL_PART_BYTES = 1000 };
  TypeTable types;
  DebugInfo debug;
  Random seeds = {seed};
  Generator gen = {.plan = *plan,
                   .size = size,
                   .out = out,
                   .declarations = g_string_sized_new(USUAL_PART_BYTES),
                   .nodes = g_string_sized_new(USUAL_PART_BYTES),
                   .types = &types,
                   .place = PLACE_DATA};
  if (!ACCEPTS(&gen, PLAIN_SCOPE_DOMAINS) && !ACCEPTS(&gen, DISJOINT_SCOPE_DOMAINS))
    gen.plan.features &= ~FEATURE_BIT(FEATURE_ALIAS_SCOPES); // no spelling suits all targets
  gen.random.state = random_next(&seeds) ^ plan->family_seed;
  gen.own.state = random_next(&seeds) ^ plan->family_seed;

  emit_target(&gen);
  gen_plan_types(&gen);
  gen_plan_symbols(&gen);
  gen_begin_debug_info(&gen, &debug);
  emit_comdats(&gen);
  emit_symbols(&gen);
  emit_appending_arrays(&gen);
  append_and_free(out, gen.declarations);
  emit_named_metadata(&gen);
  emit_debug_units(&gen);
  emit_module_flags(&gen);
  append_and_free(out, gen.nodes);
  g_string_truncate(out, out->len); // writes the terminating zero
  g_free(gen.symbols);
}
