#include "runner/crash_report.h"

#include "oracles/oracles.h"
#include "runner/blame.h"
#include "runner/symbols.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

// The handler's two frames and the kernel's come before the one that was interrupted.
enum { HANDLER_FRAMES = 3 };

// The frames of LLVM and of plugins, innermost first, up to the adapter. Consecutive frames of one
// function count as one.
typedef struct Stack {
  const char *names[WORKER_MAX_FRAMES];
  unsigned count;
  const char *adapter_frame; // or ""
  const Plugin *plugin;      // the innermost plugin that has a frame, or NULL
  const char *plugin_frame;  // its innermost function that has a name of its own, or NULL
} Stack;

static Stack read_stack(const Target *target, void *const *frames, int count) {
  Stack stack = {.adapter_frame = ""};
  for (int i = 0; i < count; i++) {
    const Frame *frame = symbols_name_frame(target, frames[i], i > HANDLER_FRAMES);
    if (frame->origin == ORIGIN_IRSHAKE && strstr(frame->name, "::") && !*stack.adapter_frame &&
        !strstr(frame->name, "open_session"))
      stack.adapter_frame = frame->name;
    if (!stack.plugin)
      stack.plugin = plugins_holding(target->plugins, frames[i]);
    if (frame->origin == ORIGIN_PLUGIN && !stack.plugin_frame)
      stack.plugin_frame = frame->name;
    if ((frame->origin == ORIGIN_LLVM || frame->origin == ORIGIN_PLUGIN) &&
        (!stack.count || strcmp(stack.names[stack.count - 1], frame->name) != 0))
      stack.names[stack.count++] = frame->name;
  }
  return stack;
}

static const char *short_name(const char *name) {
  return g_str_has_prefix(name, "llvm::") ? name + strlen("llvm::") : name;
}

static const char *frame_at(const Stack *stack, unsigned index) {
  return short_name(index < stack->count ? stack->names[index] : stack->adapter_frame);
}

// The function that the adapter called, or that a pass manager did.
static const char *entry_frame(const Stack *stack) {
  for (unsigned i = 1; i < stack->count; i++)
    if (strcmp(frame_at(stack, i), "detail::PassModel::run") == 0)
      return frame_at(stack, i - 1);
  return frame_at(stack, stack->count ? stack->count - 1 : 0);
}

// An accessor or a container crashes on the bad pointer that its caller passes, so the symptom is
// named after that caller.
static const char *culprit_frame(const Stack *stack) {
  static const char *const helpers[] = {"Value::get",
                                        "Value::strip",
                                        "Value::~",
                                        "Value::doRAUW",
                                        "Value::replaceAllUsesWith",
                                        "Type::",
                                        "Use::",
                                        "User::",
                                        "ValueHandleBase::",
                                        "ValueMap",
                                        "Dense",
                                        "Small",
                                        "String",
                                        "Twine::",
                                        "raw_",
                                        "hash",
                                        "detail::",
                                        "cast",
                                        "isa",
                                        "dyn_cast",
                                        "print",
                                        "Metadata::print",
                                        "NamedMDNode::get",
                                        "MetadataTracking::",
                                        "CallBase::get",
                                        "Constant::handleOperandChange",
                                        "ConstantUniqueMap::",
                                        "deleteConstant",
                                        "allocate",
                                        "safe_",
                                        "stringErr",
                                        "IRLinker::stringErr",
                                        "BumpPtr"};
  for (unsigned i = 0; i < stack->count; i++) {
    bool is_helper = false;
    for (size_t j = 0; j < G_N_ELEMENTS(helpers); j++)
      is_helper |= g_str_has_prefix(frame_at(stack, i), helpers[j]);
    if (!is_helper)
      return frame_at(stack, i);
  }
  return entry_frame(stack);
}

// The frame in which a recursion overflows the stack varies between runs, so the symptom is named
// from the functions that recur.
static const char *recursing_frame(const Stack *stack) {
  const char *first = frame_at(stack, 0);
  bool repeats = false;
  for (unsigned i = stack->count / 2; i < stack->count; i++)
    for (unsigned j = 0; j < i; j++)
      if (stack->names[j] == stack->names[i] &&
          (!repeats || strcmp(frame_at(stack, i), first) < 0)) {
        first = frame_at(stack, i);
        repeats = true;
      }
  return repeats || !stack->count ? first : frame_at(stack, stack->count - 1);
}

G_GNUC_PRINTF(5, 6)
static void conclude(WorkerState *shared, const Stack *stack, const char *oracle, const char *rule,
                     const char *what_format, ...) {
  Verdict *verdict = &shared->verdict;
  va_list arguments;
  va_start(arguments, what_format);
  g_autofree char *what = g_strdup_vprintf(what_format, arguments);
  va_end(arguments);
  g_autofree char *scope = *shared->last_pass.name ? blame_pass_scope(&shared->last_pass)
                                                   : g_strdup(step_family(verdict->step_kind));
  // Crashes and hangs share a symptom, since one stale pointer may cause either.
  bool is_fatal = strcmp(oracle, "crash") == 0 || strcmp(oracle, "hang") == 0;
  verdict_set_finding(verdict, oracle, "%s/%s/%s", scope, is_fatal ? "fatal" : oracle, what);
  g_strlcpy(verdict->rule, rule, sizeof verdict->rule);
  g_strlcpy(verdict->expected, "the call returns, and harms nothing\n", sizeof verdict->expected);
  verdict->stack[0] = '\0';
  for (unsigned i = 0; i < stack->count; i++) {
    g_strlcat(verdict->stack, stack->names[i], sizeof verdict->stack);
    g_strlcat(verdict->stack, "\n", sizeof verdict->stack);
  }
}

// Makes a finding of what LLVM, the guard or a sanitizer printed before aborting. False if there is
// no such message.
static bool conclude_from_log(WorkerState *shared, const Stack *stack, const char *log) {
  Verdict *verdict = &shared->verdict;
  enum { ASSERTION, UNREACHABLE, FATAL_ERROR, GUARD, SANITIZER }; // the rows below
  static const struct {
    const char *marker, *oracle, *rule;
  } messages[] = {
      {"Assertion `", "assertion", "A legal step must not trip an assertion."},
      {"UNREACHABLE executed", "assertion", "A legal step must not reach what is unreachable."},
      {"LLVM ERROR: ", "crash", "A legal step must not end the process."},
      {"guard: ", "memory", "LLVM must free only what it has allocated, and only once."},
      {"SUMMARY: ", "memory", "A legal step must not trip a sanitizer."}};
  for (size_t i = 0; i < G_N_ELEMENTS(messages); i++) {
    const char *found = g_strrstr(log, messages[i].marker);
    if (!found)
      continue;
    const char *words = found + strlen(messages[i].marker);
    // An assertion's message changes less between releases than its condition, so it names the
    // symptom.
    const char *quote = i == ASSERTION ? strchr(words, '"') : nullptr;
    char essence[64];
    message_essence(i == UNREACHABLE ? "unreachable"
                    : quote          ? quote
                                     : words,
                    essence, sizeof essence);
    conclude(shared, stack, messages[i].oracle, messages[i].rule, "%s/%s", frame_at(stack, 0),
             essence);
    while (found > log && found[-1] != '\n')
      found--;
    g_strlcpy(verdict->actual, i == UNREACHABLE || i == SANITIZER ? log : found,
              sizeof verdict->actual);
    return true;
  }
  return false;
}

// A fault in a plugin is named by its function alone, since one stale pointer may crash on one
// input and corrupt memory on the next.
static void blame_plugin_or_pass(WorkerState *shared, const Stack *stack) {
  StartedPass pass = shared->last_pass;
  if (stack->plugin) {
    pass.plugin = stack->plugin;
    if (stack->plugin_frame || !shared->last_pass.plugin)
      g_strlcpy(pass.name, stack->plugin_frame ? stack->plugin_frame : "?", sizeof pass.name);
  }
  if (pass.plugin) {
    g_autofree char *scope = blame_pass_scope(&pass);
    g_autofree char *oracle = g_strdup(shared->verdict.oracle);
    verdict_set_finding(&shared->verdict, oracle, "%s", scope);
  }
  blame_explain(&pass, shared, &shared->verdict);
}

static void blame_irshake(Verdict *verdict, const WorkerState *shared, const Target *target,
                          const char *log) {
  verdict->outcome = OUTCOME_BAD_CASE;
  verdict->mishap = MISHAP_OWN_FAULT;
  g_snprintf(verdict->rule, sizeof verdict->rule,
             "irshake itself %s here, which is no fault of LLVM's; please report it with this "
             "case.\n%s",
             shared->ending == ENDING_HANG ? "hung" : "crashed", log);
  for (int i = HANDLER_FRAMES; i < shared->frame_count; i++) {
    g_strlcat(verdict->stack,
              symbols_name_frame(target, shared->frames[i], i > HANDLER_FRAMES)->name,
              sizeof verdict->stack);
    g_strlcat(verdict->stack, "\n", sizeof verdict->stack);
  }
}

// Whether the machine ran out of memory. If no resource limit is set and the guard refuses an
// allocation, LLVM has asked for too much, which is a finding.
static bool ran_out_of_memory(const char *log) {
  struct rlimit space, data;
  bool is_limited = !getrlimit(RLIMIT_AS, &space) && !getrlimit(RLIMIT_DATA, &data) &&
                    MIN(space.rlim_cur, data.rlim_cur) != RLIM_INFINITY;
  return strstr(log, ": failed to allocate ") || strstr(log, "guard: no address space") ||
         (is_limited && strstr(log, "guard: out of memory"));
}

bool crash_was_external_kill(const Worker *worker) {
  return worker->shared->ending == ENDING_NONE && WIFSIGNALED(worker->status) &&
         WTERMSIG(worker->status) == SIGKILL;
}

void crash_report_death(Worker *worker, const Target *target) {
  worker_stop(worker);
  WorkerState *shared = worker->shared;
  Verdict *verdict = &shared->verdict;
  verdict->has_died = !crash_was_external_kill(worker);
  if (verdict->outcome != OUTCOME_PASS) // the worker died after it gave its verdict
    return;
  g_autofree char *log = worker_read_log(worker);
  if (crash_was_external_kill(worker) || ran_out_of_memory(log)) {
    verdict->outcome = OUTCOME_BAD_CASE;
    verdict->mishap = ran_out_of_memory(log) ? MISHAP_OUT_OF_MEMORY : MISHAP_NONE;
    g_strlcpy(verdict->rule,
              verdict->mishap ? "out of memory; 'ulimit -a' shows the limits"
                              : "the worker was killed, perhaps for lack of memory",
              sizeof verdict->rule);
    return;
  }
  if (shared->ending != ENDING_NONE && !shared->in_llvm)
    return blame_irshake(verdict, shared, target, log);
  bool touched_freed = shared->ending == ENDING_SIGNAL && shared->touched_freed;
  bool poisoned = shared->ending == ENDING_SIGNAL && shared->policy == GUARD_QUARANTINE &&
                  (shared->wild_access || strstr(log, "guard: "));
  verdict->witness.claim.kind = shared->ending == ENDING_HANG ? CLAIM_RETURNS
                                : touched_freed               ? CLAIM_NO_USE_AFTER_FREE
                                : poisoned                    ? CLAIM_NO_WILD_POINTER
                                                              : CLAIM_NONE;
  Stack stack = read_stack(target, shared->frames, shared->ending ? shared->frame_count : 0);
  if (shared->ending == ENDING_HANG) {
    // The watchdog interrupts an endless loop at a random place, so a hang is named after the LLVM
    // function that the step called.
    conclude(shared, &stack, "hang", "A legal step must return.", "%s",
             *shared->last_pass.name ? shared->last_pass.name : entry_frame(&stack));
    g_strlcpy(verdict->actual, "it does not return\n", sizeof verdict->actual);
  } else if (shared->ending == ENDING_STACK_OVERFLOW) {
    conclude(shared, &stack, "crash", "A legal step must not crash.", "stack overflow/%s",
             recursing_frame(&stack));
    g_strlcpy(verdict->actual, "stack overflow\n", sizeof verdict->actual);
  } else if ((shared->ending == ENDING_SIGNAL && shared->signal != SIGABRT) ||
             !conclude_from_log(shared, &stack, log)) {
    // Two kinds of stack say nothing about the defect: one that does not lead back to the adapter,
    // which comes from a wild jump, and one inside the verifier, which only reads the IR that the
    // step broke.
    bool is_whole =
        *stack.adapter_frame || shared->on_other_thread || shared->frame_count == WORKER_MAX_FRAMES;
    conclude(shared, &stack, "crash", "A legal step must not crash.", "%s",
             !shared->ending                                    ? "exit"
             : !is_whole                                        ? "wild jump"
             : strcmp(entry_frame(&stack), "verifyModule") == 0 ? "verifier dies"
                                                                : culprit_frame(&stack));
    g_snprintf(verdict->actual, sizeof verdict->actual, "%s\n",
               shared->ending ? g_strsignal(shared->signal) : log);
  }
  // An assertion rejects a doubted step before the verifier can.
  if (shared->doubted_rule && strcmp(verdict->oracle, "assertion") == 0) {
    verdict->outcome = OUTCOME_MISUSE;
    *verdict->oracle = *verdict->signature = *verdict->symptom = '\0';
    g_snprintf(verdict->rule, sizeof verdict->rule, "%s LLVM says:\n%s", shared->doubted_rule,
               verdict->actual);
    *verdict->expected = *verdict->actual = '\0';
    return;
  }
  // A use after free keeps a crash's symptom, since the same stale pointer crashes on other inputs.
  if (touched_freed) {
    g_strlcpy(verdict->oracle, "memory", sizeof verdict->oracle);
    g_strlcpy(verdict->rule, "Freed memory must not be used.", sizeof verdict->rule);
    g_strlcpy(verdict->actual, "at this stack, a block is used after it is freed\n",
              sizeof verdict->actual);
  }
  blame_plugin_or_pass(shared, &stack);
}

void crash_report_memory_fault(WorkerState *shared, const Target *target) {
  static const struct {
    const char *name, *rule, *actual;
    ClaimKind claim;
  } faults[] = {
      [GUARD_LEAK] = {"leak", "Destroying the context must free all that was allocated for it.",
                      "is never freed", CLAIM_NO_LEAK},
      [GUARD_WRITE_AFTER_FREE] = {"write-after-free", "Freed memory must not be written to.",
                                  "is written to after it is freed", CLAIM_NO_WRITE_AFTER_FREE},
      [GUARD_OVERFLOW] = {"overflow", "A block must not be written to past its end.",
                          "is written to past its end", CLAIM_NO_OVERFLOW}};
  GuardFault fault = shared->memory_fault;
  if (!fault)
    return;
  shared->memory_fault = GUARD_CLEAN;
  Stack stack = read_stack(target, shared->trace.stack.frames, shared->trace.stack.frame_count);
  Verdict *verdict = &shared->verdict;
  verdict->witness = (Witness){.claim.kind = faults[fault].claim};
  conclude(shared, &stack, "memory", faults[fault].rule, "%s/%s", faults[fault].name,
           // The guard notices a write to freed memory only at the next allocation, so only the
           // outermost LLVM call is sure to be right.
           shared->trace.shows_write ? entry_frame(&stack) : culprit_frame(&stack));
  g_snprintf(verdict->actual, sizeof verdict->actual, "%s %s\n",
             shared->trace.shows_write ? "at or just before this stack, a block"
                                       : "the block that this stack allocates",
             faults[fault].actual);
  blame_plugin_or_pass(shared, &stack);
}
