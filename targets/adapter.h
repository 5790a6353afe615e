// One LLVM build behind a C interface. The adapter makes the calls that it is told to make and
// reports what it sees; it checks nothing.
#pragma once

#include "core/description.h"
#include "core/step_table.h"

typedef struct CallOperand {
  Ref ref; // 0 for null metadata, a name or a number; for a plugin, its llvmGetPassPluginInfo
  const char *text; // a name without sigil or quotes; for a part, its assembly; terminated
  size_t length;
  uint32_t number;
  Keyword clause;
} CallOperand;

// A step whose operands have been looked up, in the order of core/step_table.h.
typedef struct Call {
  StepKind kind;
  uint64_t keywords; // a bit for each Keyword
  const CallOperand *operands;
  size_t operand_count;
  // For `passes`. The name lies in the library that defines the pass. If this returns true, the
  // pass's result is verified even if it claims to have changed nothing.
  bool (*before_pass)(void *context, const char *name, size_t length);
  void *context;
} Call;

typedef struct CallResult {
  bool failed;         // LLVM reported an error
  const char *message; // its text, until the next call
  unsigned line;       // of a parse error
  Ref made;            // the new module or slot
  Ref kept_map;
  unsigned listed_returns; // how many CloneFunctionInto has put in `Returns`
} CallResult;

typedef struct Adapter {
  // While any function here runs, heap->serving is set.
  Session *(*open)(Heap *heap);
  // Destroys linkers, slots, modules and the context, in that order.
  void (*close)(Session *);
  // `load` only parses; `made` is then an eagerly loaded module. A failed link destroys both.
  CallResult (*apply)(Session *, const Call *);
  // Replaces a module by a lazily read copy of its bitcode.
  CallResult (*reload_lazily)(Session *, Ref module);
  // The next link into the module will use a new Linker.
  void (*discard_linker)(Session *, Ref module);
  // The module's assembly, as LLVM prints it. It lasts until the next call.
  const char *(*print)(Session *, Ref module);
  // Reads assembly or bitcode in a context of its own and verifies it. The message is then the
  // module's assembly, or the error.
  CallResult (*print_alone)(Session *, const char *bytes, size_t length);
  // Writes a symbol's qualified name, without parameters. Needs no session.
  void (*demangle)(const char *symbol, char *name, size_t size);
  Inspector inspector;
} Adapter;
