// What a step can name at its place in a case, as far as the text shows it.
#pragma once

#include "triage/vary/variation.h"

enum { MAX_LIVE_MODULES = 16 };

typedef struct LiveModule {
  const char *name;
  const CaseModule *part; // the last that went into it, or NULL
} LiveModule;

typedef struct Scene {
  Variation *variation;
  unsigned index; // of the step
  LiveModule modules[MAX_LIVE_MODULES];
  unsigned module_count;
  const char *slots[OPERAND_TYPE_COUNT]; // the last name that an operand of each NEW type made

  // What the step's operands so far have settled.
  const LiveModule *module; // or NULL
  const char *previous;     // the last operand, or ""
} Scene;

// The scene before a step; `index` may be the number of steps.
Scene scene_before(Variation *variation, unsigned index);

// Notes an operand of the step that is being written.
void scene_note(Scene *scene, OperandType type, const char *operand);
// The step's next operand, or NULL if the case offers none.
const char *scene_draw(Scene *scene, OperandType type);
// `operand`, or the module that it is in, if that may stand as the next operand; else NULL.
const char *scene_adapt(Scene *scene, OperandType type, const StepOperand *operand);

const char *operand_text(Variation *variation, const StepOperand *operand);
// The length of the module's name that the operand starts with, or 0.
size_t operand_module_length(const StepOperand *operand);
