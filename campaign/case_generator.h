// Turns a genome into a case while running it: each step is chosen from the IR as it then stands.
#pragma once

#include "campaign/steering.h"
#include "generators/genome.h"
#include "runner/execution.h"

// What the cases of a campaign are made of.
typedef struct Recipe {
  Traits syntax;      // what all of the targets accept
  GPtrArray *modules; // of GString: the user's own; or NULL
  Transforms transforms;
  const Case *around; // if not NULL, every case is a variant of this one
} Recipe;

enum { LONGEST_STEP = 1 << 14 }; // room for all of default<O3>, written out

// The text of the running case, in shared memory. Each piece is written before it runs, so that a
// crash cannot lose it.
typedef struct Transcript {
  size_t parts_length, steps_length;
  Track track;
  char steps[GENOME_MAX_STEPS * (LONGEST_STEP + 1)];
  char parts[];
} Transcript;

size_t transcript_size(const Recipe *recipe);
// Fills the transcript from a case that is not generated. False if the case does not fit.
bool transcript_write(Transcript *transcript, const Recipe *recipe, const Case *test_case);
// NULL if the transcript has no step yet.
Case *transcript_case(const Transcript *transcript);

// The caller sets the first four fields, and leaves the others zero.
typedef struct CaseGenerator {
  const Recipe *recipe;
  Execution *execution;
  Steering *steering; // NULL: the genome alone decides the case
  uint64_t *gaps;     // NULL, or counts for each Gap the steps that were drafted and not run
  Case *parts;
  GString *line;
} CaseGenerator;

// Leaves the verdict in the shared state, and the case in the transcript, which has transcript_size
// bytes.
GuardReport case_generator_run(CaseGenerator *generator, const Genome *genome, const Target *target,
                               WorkerState *shared, Scrutiny scrutiny, Transcript *transcript);
void case_generator_free(CaseGenerator *generator);
