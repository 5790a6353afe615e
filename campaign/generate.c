#include "campaign/generate.h"

#include "runner/worker.h"

enum { PATIENCE_MILLISECONDS = 20 };

typedef struct Order {
  const Target *target;
  const Recipe *recipe;
  const Genome *genome;
  Transcript *transcript;
} Order;

static void serve(Worker *worker, void *context) {
  const Order *order = context;
  static Execution execution;
  CaseGenerator generator = {.recipe = order->recipe, .execution = &execution};
  case_generator_run(&generator, order->genome, order->target, worker->shared, SCRUTINY_FULL,
                     order->transcript);
  case_generator_free(&generator);
}

Case *generate_case(const Target *target, const Recipe *recipe, const Genome *genome) {
  Order order = {target, recipe, genome, shared_memory_new(transcript_size(recipe))};
  Worker worker;
  worker_init(&worker);
  worker.shared->patience_ticks = worker_patience(PATIENCE_MILLISECONDS, transcript_size(recipe));
  worker_start(&worker, serve, &order);
  char nothing = 0;
  worker_receive(&worker, &nothing, 1); // returns when the worker ends
  Case *test_case = transcript_case(order.transcript);
  if (test_case && worker.shared->verdict.outcome == OUTCOME_MISUSE) // only the verifier could tell
    g_ptr_array_remove_index(test_case->steps, test_case->steps->len - 1);
  worker_free(&worker);
  shared_memory_free(order.transcript, transcript_size(recipe));
  return test_case;
}
