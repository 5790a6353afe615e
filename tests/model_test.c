// The model's own state: what it gives up on, and that it stays bound to LLVM's objects.
#include "runner/execution.h"
#include "tests/running.h"

typedef void Observer(void *context, const World *world, const Action *action);

static void run_quickly(const char *text, Observer *observer, void *context) {
  g_autoptr(Case) test_case = parsed_case(text);
  g_autofree WorkerState *shared = g_new0(WorkerState, 1);
  Execution execution = {.observer = observer, .observer_context = context};
  for (unsigned i = 0; i < TESTED_RELEASES; i++) {
    execution_replay(&execution, tested_target(i), shared, test_case, SCRUTINY_QUICK,
                     GUARD_QUARANTINE);
    expect_outcome(&shared->verdict, OUTCOME_PASS, "the case", tested_target(i));
    assert_int_equal(execution.steps_done, test_case->steps->len);
  }
  execution_free(&execution);
}

static void count_unbound(void *count, const World *world, const Action *) {
  FOR_NODES(module, world->modules) {
    NodeList reached = walk_reached((Graph *)&world->graph, module);
    FOR_NODES(node, reached)
      *(unsigned *)count += !node->ref;
  }
}

// Deleting @f gives the unused array a new operand, which nothing reaches. Deleting @g then makes
// the initializer of @table that very array. Only some steps get a whole comparison, so the two are
// tried at each position.
static void a_revived_constant_is_bound(void **) {
  enum { POSITIONS = 16 };
  g_autoptr(GString) text = g_string_new(";--- a.ll\n"
                                         "@gone = global [1 x i8*] [i8* blockaddress(@f, %b)]\n"
                                         "@table = global [1 x i8*] [i8* blockaddress(@g, %b)]\n"
                                         "define void @f() {\n  br label %b\nb:\n  ret void\n}\n"
                                         "define void @g() {\n  br label %b\nb:\n  ret void\n}\n"
                                         ";--- steps\nload a\nerase a:@gone\n");
  unsigned unbound = 0;
  for (unsigned i = 0; i < POSITIONS; i++) {
    g_autofree char *whole =
        g_strconcat(text->str, "delete-body a:@f\ndelete-body a:@g\n", nullptr);
    run_quickly(whole, count_unbound, &unbound);
    g_string_append_printf(text, "new empty%u\n", i);
  }
  assert_int_equal(unbound, 0);
}

static void note_gap(void *gaps, const World *world, const Action *action) {
  ((Gap *)gaps)[action->kind] = prediction_gap(&world->prediction);
}

static void a_step_tells_its_widest_gap(void **) {
  Gap gaps[STEP_KIND_COUNT] = {};
  run_quickly(";--- a.ll\n"
              "@unused = global i8 0\n"
              "define void @callee() {\n  ret void\n}\n"
              "define void @caller() {\n  call void @callee()\n  ret void\n}\n"
              ";--- b.ll\n@other = global i8 0\n"
              ";--- steps\nload a\nload b\nclone-module a copy\nerase a:@unused\n"
              "inline a:@caller:#0\nlink a b internalize\n",
              note_gap, gaps);
  assert_int_equal(gaps[STEP_CLONE_MODULE], GAP_NONE);
  assert_int_equal(gaps[STEP_ERASE], GAP_EDIT);
  assert_int_equal(gaps[STEP_INLINE], GAP_INLINED_BODY);
  assert_int_equal(gaps[STEP_LINK], GAP_IMPORT);
}

// prediction_gap relies on that.
static void the_gaps_stand_widest_first(void **) {
  for (Gap gap = GAP_NONE + 1; gap + 1 < GAP_COUNT; gap++)
    assert_true(gap_row(gap)->extent <= gap_row(gap + 1)->extent);
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_revived_constant_is_bound),
                                     cmocka_unit_test(a_step_tells_its_widest_gap),
                                     cmocka_unit_test(the_gaps_stand_widest_first)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
