#include "core/pipeline_text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <glib.h>

static void passes_that_touch_files_are_noticed(void **) {
  const char *const pipelines[] = {"insert-gcov-profiling", "globaldce,function(sroa,view-cfg)",
                                   "function(dot-post-dom-only),strip", "function(loop(dot-ddg))",
                                   "memprof-use<profile-filename=/a>"};
  for (size_t i = 0; i < G_N_ELEMENTS(pipelines); i++)
    assert_true(pipeline_reaches_outside(pipelines[i]));
}

static void others_are_let_through(void **) {
  const char *const pipelines[] = {"default<O2>", "function(dot-product,my-view-cfg)",
                                   "function(loop-unroll<profile-peeling;full-unroll-max=4>)",
                                   "\xff"};
  for (size_t i = 0; i < G_N_ELEMENTS(pipelines); i++)
    assert_false(pipeline_reaches_outside(pipelines[i]));
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(passes_that_touch_files_are_noticed),
                                     cmocka_unit_test(others_are_let_through)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
