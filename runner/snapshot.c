#include "runner/snapshot.h"

#include "targets/adapter.h"

#include <setjmp.h>

static struct {
  const Adapter *adapter;
  const Execution *execution;
  unsigned step_index;
  GString *out;
  jmp_buf taken;
} snapshot;

static bool add_module(Case *copy, Session *session, Ref module) {
  if (module >> REF_SPACE_SHIFT != SPACE_MODULE)
    return true;
  if (snapshot.adapter->inspector.verify(session, module))
    return false;
  const char *text = snapshot.adapter->print(session, module);
  g_autofree char *step = g_strdup_printf("load m%u", copy->steps->len);
  case_add_module(copy, step + strlen("load "), text, strlen(text));
  case_add_step(copy, step);
  return true;
}

static void print_modules(Session *session, Ref made) {
  g_autoptr(Case) copy = case_new("the snapshot");
  bool is_valid = add_module(copy, session, made);
  FOR_NODES(module, snapshot.execution->world.modules)
    is_valid = is_valid && (module->standing || add_module(copy, session, module->ref));
  if (is_valid)
    case_print(copy, snapshot.out);
}

static CallResult apply_and_print(Session *session, const Call *call) {
  CallResult result = snapshot.adapter->apply(session, call);
  if (snapshot.execution->steps_done < snapshot.step_index)
    return result;
  if (!result.failed)
    print_modules(session, result.made);
  longjmp(snapshot.taken, 1);
}

void snapshot_take(Execution *execution, const Target *target, WorkerState *shared,
                   const Case *test_case, unsigned step_index, GString *out) {
  Adapter adapter = *target->adapter;
  adapter.apply = apply_and_print;
  Target stand_in = *target;
  stand_in.adapter = &adapter;
  snapshot.adapter = target->adapter;
  snapshot.execution = execution;
  snapshot.step_index = step_index;
  snapshot.out = g_string_truncate(out, 0);
  if (!setjmp(snapshot.taken))
    execution_replay(execution, &stand_in, shared, test_case, SCRUTINY_FULL, GUARD_QUARANTINE);
}
