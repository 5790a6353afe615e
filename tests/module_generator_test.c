#include "generators/module.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#define BIT(feature) FEATURE_BIT(FEATURE_##feature)

enum { SAMPLES = 200, USUAL_SIZE = 6, NEWEST = 24 };

// Text that only the given features lead to.
static const struct {
  Features features;
  const char *text;
} marks[] = {
    {BIT(LINKAGES), "linkonce"},
    {BIT(LINKAGES), "weak_odr"},
    {BIT(LINKAGES), "private "},
    {BIT(SYMBOL_PROPERTIES), "unnamed_addr"},
    {BIT(SYMBOL_PROPERTIES), "partition"},
    {BIT(THREAD_LOCALS), "thread_local"},
    {BIT(ADDRESS_SPACES) | BIT(ADDRESS_SPACE_CLASHES), "addrspace"},
    {BIT(UNNAMED_GLOBALS), "@0"},
    {BIT(ODD_NAMES), "@\""},
    {BIT(ALIASES), " alias "},
    {BIT(IFUNCS), " ifunc "},
    {BIT(FUNCTION_DATA) | BIT(DECLARATION_DATA), " prefix "},
    {BIT(ATTRIBUTES), "nounwind"},
    {BIT(TYPED_ATTRIBUTES), "byval("},
    {BIT(COMDATS), "comdat"},
    {BIT(COMDAT_KINDS), "largest"},
    {BIT(APPENDING), "@llvm.used"},
    {BIT(CONSTRUCTORS), "@llvm.global_ctors"},
    {BIT(TARGET_INFO), "target triple"},
    {BIT(CONSTANT_EXPRESSIONS), "ptrtoint ("},
    {BIT(CONSTANT_EXPRESSIONS), "getelementptr ("},
    {BIT(UNDEF), " undef"},
    {BIT(UNDEF), "poison"},
    {BIT(BLOCKADDRESS_IN_CODE) | BIT(BLOCKADDRESS_IN_DATA) | BIT(BLOCKADDRESS_IN_METADATA),
     "blockaddress"},
    {BIT(BLOCKADDRESS_IN_CODE), "indirectbr"},
    {BIT(DSO_LOCAL_EQUIVALENT), "dso_local_equivalent"},
    {BIT(NO_CFI), "no_cfi"},
    {BIT(PTRAUTH), "ptrauth"},
    {BIT(NAMED_STRUCTS), " = type "},
    {BIT(STRUCT_CLASHES), "type opaque"},
    {BIT(TARGET_TYPES), "target("},
    {BIT(VECTORS), "<2 x "},
    {BIT(VECTORS), "<vscale"},
    {BIT(CONTROL_FLOW), "br i1"},
    {BIT(LANDING_PADS), "landingpad"},
    {BIT(FUNCLETS), " within "},
    {BIT(INLINE_ASM), "void asm "},
    {BIT(OPERAND_BUNDLES), "\"deopt\""},
    {BIT(CALL_KINDS), "tail call"},
    {BIT(ALLOCAS), "@llvm.lifetime"},
    {BIT(ATOMICS), "atomic"},
    {BIT(FLOATING_POINT) | BIT(STRICTFP), " float "},
    {BIT(STRICTFP), "strictfp"},
    {BIT(INTRINSICS), "@llvm.stacksave"},
    {BIT(INSTRUCTION_FLAGS), "load volatile"},
    {BIT(NAMED_METADATA), "!notes"},
    {BIT(ATTACHMENTS) | BIT(DECLARATION_ATTACHMENTS), "!note "},
    {BIT(DECLARATION_ATTACHMENTS), "declare !"},
    {BIT(KNOWN_ATTACHMENTS), "!prof"},
    {BIT(ALIAS_SCOPES), "!alias.scope"},
    {BIT(METADATA_GLOBALS), "!{ptr @a"},
    {BIT(METADATA_OPERANDS), "@llvm.type.test"},
    {BIT(MODULE_FLAGS), "!\"k0\""},
    {BIT(FLAG_GLOBALS), "CG Profile"},
    {BIT(MIN_FLAGS), "!{i32 8, "},
    {BIT(DEBUG_INFO), "!dbg"},
    {BIT(DEBUG_UNITS), "imports:"},
    {BIT(DEBUG_INLINED_SCOPES), "inlinedAt:"},
    {BIT(DEBUG_ODR_TYPES), "identifier:"},
    {BIT(DEBUG_TEMPLATE_VALUES), "DITemplateValueParameter"},
    {BIT(DEBUG_VARIABLES), "DILocalVariable"},
    {BIT(DEBUG_ASSIGNMENTS), "DIAssignID"},
    {BIT(BYTES), "b64"},
    {BIT(DEBUG_LAYERS), "irlayers"},
};

// It lasts until the next call.
static const Traits *syntax_from(unsigned oldest) {
  static Traits syntax;
  const Traits newest = traits_of_release(NEWEST);
  syntax = traits_of_release(oldest);
  traits_intersect(&syntax, &newest);
  return &syntax;
}

static char *generate(ModulePlan plan, uint64_t seed, unsigned size) {
  GString *text = g_string_new("");
  module_generate(&plan, seed, size, text);
  assert_int_equal(strlen(text->str), text->len);
  return g_string_free(text, FALSE);
}

static unsigned count_modules_with(const char *text, unsigned oldest, Features features) {
  unsigned count = 0;
  for (unsigned seed = 0; seed < SAMPLES; seed++) {
    g_autofree char *module =
        generate((ModulePlan){syntax_from(oldest), features, seed}, seed, USUAL_SIZE);
    count += strstr(module, text) != nullptr;
  }
  return count;
}

static void text_depends_on_the_arguments_alone(void **) {
  for (unsigned seed = 0; seed < SAMPLES; seed++) {
    ModulePlan plan = {syntax_from(13 + seed % 12), FEATURES_ALL, seed};
    g_autofree char *first = generate(plan, seed, seed % 12);
    g_autofree char *sibling = generate(plan, seed + 1, seed % 12);
    assert_string_not_equal(first, sibling);

    g_autoptr(GString) again = g_string_new("; kept\n");
    module_generate(&plan, seed, seed % 12, again);
    assert_true(g_str_has_prefix(again->str, "; kept\n"));
    assert_string_equal(again->str + strlen("; kept\n"), first);
  }
}

static void features_appear_only_when_on(void **) {
  for (unsigned i = 0; i < G_N_ELEMENTS(marks); i++) {
    // Flags may name globals whatever other metadata does.
    Features all = marks[i].features == BIT(METADATA_GLOBALS) ? FEATURES_ALL & ~BIT(FLAG_GLOBALS)
                                                              : FEATURES_ALL;
    if (count_modules_with(marks[i].text, NEWEST, all) < SAMPLES / 20)
      fail_msg("'%s' is rare with its feature on", marks[i].text);
    if (count_modules_with(marks[i].text, NEWEST, all & ~marks[i].features) > 0)
      fail_msg("'%s' appears with its feature off", marks[i].text);
  }
}

static void every_feature_changes_the_text(void **) {
  for (Feature feature = 0; feature < FEATURE_COUNT; feature++) {
    assert_in_range(feature_percent(feature), 1, 100);
    bool changes = false;
    for (unsigned seed = 0; seed < SAMPLES && !changes; seed++) {
      ModulePlan plan = {syntax_from(NEWEST), FEATURES_ALL, seed};
      g_autofree char *with = generate(plan, seed, USUAL_SIZE);
      plan.features &= ~FEATURE_BIT(feature);
      g_autofree char *without = generate(plan, seed, USUAL_SIZE);
      changes = strcmp(with, without) != 0;
    }
    if (!changes)
      fail_msg("%s has no effect", feature_name(feature));
  }
}

static void the_oldest_release_decides_the_dialect(void **) {
  assert_int_equal(count_modules_with("(ptr ", 15, FEATURES_ALL), 0);
  assert_int_equal(count_modules_with("*", 15, FEATURES_ALL), SAMPLES);
  assert_int_equal(count_modules_with("i8*", 16, FEATURES_ALL), 0);
  assert_int_equal(count_modules_with("#dbg_", 18, FEATURES_ALL), 0);
  assert_true(count_modules_with("#dbg_", 19, FEATURES_ALL) > 0);
  assert_true(count_modules_with("@llvm.dbg.", 19, FEATURES_ALL) > 0);
}

static void newer_syntax_starts_with_its_release(void **) {
  static const struct {
    unsigned release;
    const char *text;
  } news[] = {{22, "#dbg_declare_value"},
              {23, "target_mem"},
              {23, "@llvm.structured.alloca"},
              {23, "@llvm.structured.gep"},
              {23, "<2 x b64>"},
              {24, "@llvm.speculative.load"},
              {24, "charType"}};
  for (unsigned i = 0; i < G_N_ELEMENTS(news); i++)
    if (count_modules_with(news[i].text, news[i].release - 1, FEATURES_ALL) > 0 ||
        count_modules_with(news[i].text, news[i].release, FEATURES_ALL) == 0)
      fail_msg("'%s' does not start with %u", news[i].text, news[i].release);
}

static void text_grows_in_step_with_the_size(void **) {
  ModulePlan plan = {syntax_from(13), FEATURES_ALL, 1};
  g_autofree char *small = generate(plan, 1, 200);
  g_autofree char *large = generate(plan, 1, 2000);
  assert_in_range(strlen(large) / strlen(small), 6, 15);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(text_depends_on_the_arguments_alone),
      cmocka_unit_test(features_appear_only_when_on),
      cmocka_unit_test(every_feature_changes_the_text),
      cmocka_unit_test(the_oldest_release_decides_the_dialect),
      cmocka_unit_test(newer_syntax_starts_with_its_release),
      cmocka_unit_test(text_grows_in_step_with_the_size),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
