// C++ expressions for the words of a step. core/step.h gives their syntax.
#pragma once

#include "core/step.h"
#include "triage/export/program.h"

// The module or the slot that the word names, or that its path starts from.
Variable *operand_variable(Program *program, const StepOperand *word);

// The word without its sigil, quotes and escapes.
const char *operand_name(Program *program, const StepOperand *word);

// A pointer of at least that class. "Metadata" takes a constant too, and null.
const char *operand_as(Program *program, const StepOperand *word, const char *class);

// The value of a REPLACEMENT, which may take its type from the word before it.
const char *operand_replacement(Program *program, const StepOperand *word);

// The global that a SYMBOL names in a module.
const char *operand_symbol(Program *program, const StepOperand *word, const Variable *module);
