// Each oracle stays quiet on LLVM as it is, and fires once the adapter is made to misbehave. So no
// test here depends on a defect of LLVM's.
#define TESTED_WITH_PASSES true
#include "core/step.h"
#include "targets/adapter.h"
#include "tests/running.h"

#include <signal.h>
#include <stdio.h>

typedef CallResult Apply(Session *session, const Call *call);

// What the adapter gets wrong when it reads the IR back.
typedef struct Lies {
  uint32_t hidden_roles; // a bit for each role of an instruction's edges that is left out
  bool hides_comdats, halves_alignment, hides_collectors, marks_tail_calls, hides_visibility;
  bool loses_constants, rejects_modules, hides_constness, hides_struct_names, bends_constants;
} Lies;

typedef struct Sabotage {
  Apply *call; // in place of the step's; or NULL
  Lies lies;
} Sabotage;

// An adapter's functions take no context. Each worker has its own copy of this.
static struct {
  const Adapter *real;
  Heap *heap;
  StepKind victim;
  Sabotage sabotage;
  Lies lies;  // none until the victim has run
  Ref number; // any that has been read
} plot;

static CallResult honestly(Session *session, const Call *call) {
  return plot.real->apply(session, call);
}

// --- Wrong calls and wrong answers

static CallResult do_nothing(Session *, const Call *) {
  return (CallResult){.message = ""};
}

static CallResult erase_instead(Session *session, const Call *call) {
  return honestly(session, &(Call){STEP_ERASE, .operands = call->operands, 1});
}

static CallResult replace_key_instead(Session *session, const Call *call) {
  return honestly(session, &(Call){STEP_RAUW, .operands = call->operands + 1, 2});
}

static CallResult add_override(Session *session, const Call *call) {
  return honestly(
      session, &(Call){STEP_LINK, UINT64_C(1) << KEYWORD_OVERRIDE, .operands = call->operands, 2});
}

static CallResult report_error(Session *session, const Call *call) {
  honestly(session, call);
  return (CallResult){.failed = true, .message = "no reason"};
}

static CallResult forget_returns(Session *session, const Call *call) {
  CallResult result = honestly(session, call);
  result.listed_returns = 0;
  return result;
}

// Of the module that is handed to a pass.
static CallResult erase_first_global(Session *session, const Call *call) {
  CallOperand global = {
      .ref = plot.real->inspector.describe(session, call->operands[0].ref)->edges[0].ref};
  return honestly(session, &(Call){STEP_ERASE, .operands = &global, 1});
}

static Ref lying_canonical(Session *session, Ref object) {
  return plot.lies.loses_constants ? 0 : plot.real->inspector.canonical(session, object);
}

static const char *lying_verify(Session *session, Ref object) {
  return plot.lies.rejects_modules ? "Broken on purpose\n"
                                   : plot.real->inspector.verify(session, object);
}

static const Description *lying_describe(Session *session, Ref object) {
  static Description description;
  static DescribedEdge edges[16];
  description = *plot.real->inspector.describe(session, object);
  if (plot.lies.hides_constness && description.kind == KIND_VARIABLE)
    description.fields[GLOBAL_CONSTANT] = false;
  // The first operand becomes a number, which is neither a pointer nor a global.
  if (plot.lies.bends_constants &&
      (description.kind == KIND_AGGREGATE || description.kind == KIND_DSO_LOCAL)) {
    memcpy(edges, description.edges, description.edge_count * sizeof *edges);
    edges[0].ref = plot.number;
    description.edges = edges;
  }
  if (plot.lies.hidden_roles && description.kind == KIND_INSTRUCTION) {
    size_t count = 0;
    for (size_t i = 0; i < description.edge_count; i++)
      if (!(plot.lies.hidden_roles >> description.edges[i].role & 1))
        edges[count++] = description.edges[i];
    description.edges = edges;
    description.edge_count = count;
  }
  if (plot.lies.hides_comdats && description.kind == KIND_VARIABLE) {
    for (size_t i = 0; i < description.edge_count; i++) {
      edges[i] = description.edges[i];
      edges[i].ref = edges[i].role == ROLE_COMDAT ? 0 : edges[i].ref;
    }
    description.edges = edges;
  }
  if (plot.lies.halves_alignment && description.kind == KIND_VARIABLE)
    description.fields[GLOBAL_ALIGNMENT] /= 2;
  if (plot.lies.hides_collectors && description.kind == KIND_FUNCTION &&
      description.text_length == 1)
    description.fields[GLOBAL_COLLECTOR] = 0;
  if (plot.lies.hides_visibility && description.kind == KIND_VARIABLE)
    description.fields[GLOBAL_VISIBILITY] = VISIBILITY_DEFAULT;
  if (plot.lies.marks_tail_calls && description.code == CODE_CALL)
    description.fields[OPERATION_OPTIONS] |= 1;
  if (plot.lies.hides_struct_names && description.kind == KIND_STRUCT)
    description.text_length = 0;
  if (description.kind == KIND_NUMBER)
    plot.number = object;
  return &description;
}

// --- Deaths and memory faults. They count as LLVM's while the heap is serving.

// Hidden from the compiler, which would warn of these faults or remove them.
static void *(*volatile allocate)(size_t) = malloc;
static void (*volatile release)(void *) = free;
static volatile bool forever = true;

static CallResult crash_outside(Session *session, const Call *call) {
  raise(SIGILL);
  return honestly(session, call);
}

static CallResult crash(Session *session, const Call *call) {
  plot.heap->serving = true;
  return crash_outside(session, call);
}

static CallResult fail_assertion(Session *, const Call *) {
  fputs("Value.cpp:1: Assertion `false && \"Tripped on purpose\"' failed.\n", stderr);
  plot.heap->serving = true;
  abort();
}

static CallResult recurse(Session *session, const Call *call) {
  static Apply *volatile again = recurse;
  plot.heap->serving = true;
  Call copy = *call;
  return again(session, &copy);
}

static CallResult hang(Session *session, const Call *call) {
  plot.heap->serving = true;
  while (forever)
    continue;
  return honestly(session, call);
}

enum { BLOCK_BYTES = 32 };

static char *new_block() {
  plot.heap->serving = true;
  return allocate(BLOCK_BYTES);
}

static char *freed_block() {
  char *block = new_block();
  release(block);
  return block;
}

static CallResult leak(Session *session, const Call *call) {
  new_block();
  return honestly(session, call);
}

static CallResult write_after_free(Session *session, const Call *call) {
  freed_block()[BLOCK_BYTES - 1] = 1;
  return honestly(session, call);
}

static CallResult read_after_free(Session *session, const Call *call) {
  forever |= *(const volatile char *)freed_block();
  return honestly(session, call);
}

static CallResult free_twice(Session *session, const Call *call) {
  release(freed_block());
  return honestly(session, call);
}

static CallResult write_past_end(Session *session, const Call *call) {
  char *block = new_block();
  freed_block();
  block[BLOCK_BYTES] = 1;
  release(block);
  return honestly(session, call);
}

// As a cache does that is keyed by address.
static CallResult trust_old_address(Session *session, const Call *call) {
  const char *first = freed_block();
  const char *second = freed_block();
  plot.heap->serving = false;
  return first == second ? do_nothing(session, call) : honestly(session, call);
}

// --- The scenes

static const char modules[] =
    ";--- a.ll\n"
    "@g = constant i8 1\n"
    "@h = global i8 2\n"
    "@unused = global i8 3\n"
    "@table = global [2 x i8*] [i8* @g, i8* null]\n"
    ";--- b.ll\n"
    "@other = global i8 4\n"
    ";--- wrapper.ll\n"
    "declare void @f()\n"
    "@near = global void ()* dso_local_equivalent @f\n"
    ";--- code.ll\n"
    "define void @plain() {\n"
    "  call void @stores()\n"
    "  ret void\n"
    "}\n"
    "define void @located() !dbg !2 {\n"
    "  call void @described(), !dbg !DILocation(line: 1, scope: !2)\n"
    "  ret void\n"
    "}\n"
    "define void @stores() {\n"
    "  store i8 1, i8* @g, !note !{}\n"
    "  ret void\n"
    "}\n"
    "define void @described() !dbg !3 {\n"
    "  call void @llvm.dbg.value(metadata i8 1, metadata !4, metadata !DIExpression()), !dbg !5\n"
    "  store i8 1, i8* @g, !dbg !5\n"
    "  ret void\n"
    "}\n"
    "define void @strict() strictfp {\n"
    "  call void @relay() strictfp\n"
    "  ret void\n"
    "}\n"
    "@g = global i8 0\n"
    "declare void @llvm.dbg.value(metadata, metadata, metadata)\n"
    "!llvm.dbg.cu = !{!0}\n"
    "!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)\n"
    "!1 = !DIFile(filename: \"a.c\", directory: \"\")\n"
    "!2 = distinct !DISubprogram(unit: !0, type: !DISubroutineType(types: null))\n"
    "!3 = distinct !DISubprogram(unit: !0, type: !DISubroutineType(types: null))\n"
    "!4 = !DILocalVariable(scope: !3)\n"
    "!5 = !DILocation(line: 2, scope: !3)\n"
    "define void @relay() {\n"
    "  call void @stores() strictfp\n"
    "  ret void\n"
    "}\n"
    "define void @invokes() personality i8* null {\n"
    "  invoke void @quiet() to label %done unwind label %pad\n"
    "pad:\n"
    "  landingpad i8 cleanup\n"
    "  br label %done\n"
    "done:\n"
    "  ret void\n"
    "}\n"
    "define void @quiet() {\n"
    "  call void @stores() nounwind\n"
    "  ret void\n"
    "}\n"
    ";--- frames.ll\n"
    "define void @f() {\n"
    "  %slot = alloca i8\n"
    "  call void @forwards(i8* %slot)\n"
    "  ret void\n"
    "}\n"
    "define void @forwards(i8* %p) gc \"erlang\" {\n"
    "  tail call void @reads(i8* %p)\n"
    "  ret void\n"
    "}\n"
    "declare void @reads(i8*)\n"
    ";--- local.ll\n"
    "@local = internal global i8 0\n"
    ";--- pair.ll\n"
    "$pair = comdat any\n"
    "@idle = linkonce_odr global i8 0, comdat($pair)\n"
    "@pair = weak_odr global i8 0, comdat\n"
    ";--- twins.ll\n"
    "@one = private unnamed_addr constant i8 1, align 8\n"
    "@two = private unnamed_addr constant i8 1, align 8\n"
    "@first = global i8* @one\n"
    "@second = global i8* @two\n"
    ";--- structs.ll\n"
    "%Pair = type { i8, i16 }\n"
    "@pair = global %Pair zeroinitializer\n"
    ";--- group.ll\n"
    "$key = comdat any\n"
    "@key = global i8 0, comdat\n"
    ";--- plain.ll\n"
    "@common = common global i8 0\n"
    ";--- aligned.ll\n"
    "@common = common global i8 0, align 8\n"
    ";--- rival.ll\n"
    "@unused = global i8 5\n"
    ";--- steps\n"
    "load a\n";

typedef struct Scene {
  const char *name, *steps;
  StepKind victim;
  Sabotage sabotage;
  const char *oracle, *words; // the words stand in the symptom or in the place
  bool needs_guard;
} Scene;

#define CALL(function) {.call = (function)}
#define LIE(flag) {.lies.flag = true}
#define HIDE(roles) {.lies.hidden_roles = (roles)}
#define RAUW "rauw a:@g a:@h", STEP_RAUW
#define LINK "load b\nlink a b", STEP_LINK
#define INLINE(caller) "load code\ninline code:@" caller ":#0", STEP_INLINE
#define CYCLE "md-temp !t\nmd-node !n !t\nmd-node !m !n\nmd-replace !t !m\nmd-resolve !n"

static const Scene scenes[] = {
    {"freed operand", "sweep a:@g", STEP_SWEEP, CALL(erase_instead), "dangling", "variable", true},
    {"freed value in a handle", "hold $h a:@unused asserting\nsweep a:@unused", STEP_SWEEP,
     CALL(erase_instead), "dangling", "handle", true},
    {"freed key", "map-new $m raw\nmap-set $m a:@unused a:@h\nsweep a:@unused", STEP_SWEEP,
     CALL(erase_instead), "dangling", "map.key", true},
    {"freed image", "map-new $m raw\nmap-set $m a:@h a:@unused\nsweep a:@unused", STEP_SWEEP,
     CALL(erase_instead), "dangling", "map.mapped", true},
    {"foreign operand", "load b\nmap-new $m\nmap-set $m a:@g b:@other", STEP_MAP_SET,
     CALL(replace_key_instead), "dangling", "variable", false},
    {"constant out of its table", RAUW, LIE(loses_constants), "uniquing", "not-in-its-table",
     false},
    {"element of another type", "new empty", STEP_NEW, LIE(bends_constants), "difference",
     "does-not-fit", false},
    {"wrapped number", "erase a:@table\nload wrapper\nnew empty", STEP_NEW, LIE(bends_constants),
     "difference", "of-no-global", false},
    {"unresolved cycle", CYCLE, STEP_MD_RESOLVE, CALL(do_nothing), "unresolved", "unresolved",
     false},
    {"temporary left", "md-temp !t\nmd-finish !t", STEP_MD_FINISH, CALL(do_nothing), "unresolved",
     "temporary", false},
    {"use not replaced", RAUW, CALL(do_nothing), "difference", "", false},
    {"global not erased", "erase a:@unused", STEP_ERASE, CALL(do_nothing), "difference", "", false},
    {"bystander changed", "new empty", STEP_NEW, LIE(hides_constness), "difference", "constant",
     false},
    {"stale address", RAUW, CALL(trust_old_address), "difference", "", true},
    {"inlined store lost", INLINE("plain"), CALL(erase_instead), "difference", "behaviour", true},
    {"inlined attachment lost", INLINE("plain"), HIDE(1 << ROLE_ATTACHMENT), "difference",
     "store-changed", true},
    {"inlined location lost", INLINE("located"), HIDE(1 << ROLE_ATTACHMENT), "difference",
     "location", true},
    {"inlined record lost", INLINE("located"), HIDE(1 << ROLE_RECORD | 1 << ROLE_METADATA_ARGUMENT),
     "difference", "record-lost", true},
    {"inlined call not strict", INLINE("strict"), HIDE(1 << ROLE_ATTRIBUTES), "difference",
     "not-strictfp", true},
    {"inlined call not invoked", INLINE("invokes"), HIDE(1 << ROLE_ATTRIBUTES), "difference",
     "escapes", true},
    {"inlined collector lost", "load frames\ninline frames:@f:#1", STEP_INLINE,
     LIE(hides_collectors), "difference", "collector", true},
    {"inlined call stays tail", "load frames\ninline frames:@f:#1", STEP_INLINE,
     LIE(marks_tail_calls), "difference", "gets-an-alloca", true},
    {"pass splits a comdat", "load pair\npasses pair globaldce", STEP_PASSES,
     CALL(erase_first_global), "difference", "comdat-member-missing", true},
    {"pass lowers an alignment", "load twins\npasses twins constmerge", STEP_PASSES,
     LIE(halves_alignment), "difference", "alignment-lowered", true},
    {"split exports a local", "load local\nsplit local part", STEP_SPLIT, LIE(hides_visibility),
     "difference", "local-exported", false},
    {"struct without its name", "load structs\nlink a structs", STEP_LINK, LIE(hides_struct_names),
     "difference", "lost-its-name", false},
    {"comdat not whole", "load group\nlink a group", STEP_LINK, LIE(hides_comdats), "difference",
     "comdat-member-missing", false},
    {"alignment lowered", "load plain\nload aligned\nlink plain aligned", STEP_LINK,
     LIE(halves_alignment), "difference", "align", false},
    {"returns not listed", "load code\nclone-into code:@stores code @copy", STEP_CLONE_INTO,
     CALL(forget_returns), "difference", "returns", false},
    {"false link error", LINK, CALL(report_error), "difference", "no-reason", false},
    {"missing link error", "load rival\nlink a rival", STEP_LINK, CALL(add_override), "difference",
     "accepts", false},
    {"invalid result", LINK, LIE(rejects_modules), "verifier", "broken-on-purpose", false},
    {"crash", RAUW, CALL(crash), "crash", "", true},
    {"assertion", RAUW, CALL(fail_assertion), "assertion", "tripped-on-purpose", true},
    {"stack overflow", RAUW, CALL(recurse), "crash", "stack-overflow", true},
    {"hang", RAUW, CALL(hang), "hang", "", true},
    {"leak", RAUW, CALL(leak), "memory", "leak", true},
    {"write after free", RAUW, CALL(write_after_free), "memory", "write-after-free", true},
    {"read after free", RAUW, CALL(read_after_free), "memory", "fatal", true},
    {"double free", RAUW, CALL(free_twice), "memory", "double-free", true},
    {"write past the end", RAUW, CALL(write_past_end), "memory", "overflow", true},
};

static Session *watched_open(Heap *heap) {
  plot.heap = heap;
  plot.lies = (Lies){};
  return plot.real->open(heap);
}

static CallResult sabotaged_apply(Session *session, const Call *call) {
  if (call->kind != plot.victim)
    return honestly(session, call);
  plot.lies = plot.sabotage.lies;
  return (plot.sabotage.call ? plot.sabotage.call : honestly)(session, call);
}

// Also checks that the runner is fit for a further case. The caller frees the verdict.
static Verdict *play(const Target *real, const char *steps, StepKind victim, Sabotage sabotage) {
  plot.real = real->adapter;
  plot.victim = victim;
  plot.sabotage = sabotage;
  Adapter adapter = *real->adapter;
  adapter.open = watched_open;
  adapter.apply = sabotaged_apply;
  adapter.inspector.canonical = lying_canonical;
  adapter.inspector.verify = lying_verify;
  adapter.inspector.describe = lying_describe;
  Target target = *real;
  target.adapter = &adapter;

  g_autofree char *text = g_strconcat(modules, steps, nullptr);
  g_autoptr(Case) test_case = parsed_case(text);
  g_autoptr(Case) harmless = parsed_case(modules);
  g_autoptr(Runner) runner = runner_new(&target);
  Verdict *verdict = g_memdup2(
      runner_run(runner, test_case, sabotage.call == hang ? PATIENCE_SHORT : PATIENCE_FULL),
      sizeof *verdict);
  expect_outcome(runner_run(runner, harmless, PATIENCE_FULL), OUTCOME_PASS, "the next case", real);
  return verdict;
}

static void fires_only_on_sabotage(void **state) {
  const Scene *scene = *state;
#ifdef __SANITIZE_ADDRESS__
  if (scene->needs_guard)
    skip();
#endif
  for (unsigned i = 0; i < TESTED_RELEASES; i++) {
    const Target *target = tested_target(i);
    g_autofree Verdict *quiet = play(target, scene->steps, scene->victim, (Sabotage){});
    expect_outcome(quiet, OUTCOME_PASS, "without sabotage", target);
    g_autofree Verdict *verdict = play(target, scene->steps, scene->victim, scene->sabotage);
    expect_outcome(verdict, OUTCOME_FINDING, "with sabotage", target);
    assert_string_equal(verdict->oracle, scene->oracle);
    if (!strstr(verdict->symptom, scene->words) && !strstr(verdict->place, scene->words))
      fail_msg("'%s' at '%s' lacks '%s'", verdict->symptom, verdict->place, scene->words);
    assert_true(*verdict->rule);
    if (strcmp(scene->oracle, "memory") != 0) // those may show only at the teardown
      assert_true(g_str_has_prefix(verdict->step, step_row(scene->victim)->name));
  }
}

static void own_crash_is_no_finding(void **) {
  const Target *target = tested_target(0);
  g_autofree Verdict *verdict = play(target, RAUW, (Sabotage){.call = crash_outside});
  expect_outcome(verdict, OUTCOME_BAD_CASE, "a crash outside LLVM", target);
  assert_non_null(strstr(verdict->rule, "irshake itself crashed"));
  assert_int_equal(verdict->mishap, MISHAP_OWN_FAULT);
}

int main() {
  struct CMUnitTest tests[1 + G_N_ELEMENTS(scenes)] = {cmocka_unit_test(own_crash_is_no_finding)};
  for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++)
    tests[1 + i] = (struct CMUnitTest){.name = scenes[i].name,
                                       .test_func = fires_only_on_sabotage,
                                       .initial_state = (void *)&scenes[i]};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
