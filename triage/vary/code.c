#include "triage/vary/code.h"

#include "triage/reduce/edit.h"
#include "triage/reduce/mentions.h"
#include "triage/vary/global.h"
#include "triage/vary/mutations.h"

bool code_has_room(const Statement *statement) {
  return statement->kind == STATEMENT_INSTRUCTION &&
         !syntax_has_opcode(statement, "phi landingpad catchpad cleanuppad catchswitch ") &&
         !token_is(statement[-1].opcode - 1, "musttail");
}

bool code_is_call(const Statement *statement) {
  return syntax_has_opcode(statement, "call invoke ") && !syntax_is_debug_call(statement);
}

Token *code_operands_end(const Statement *instruction) {
  Token *end = instruction->opcode;
  while (end < instruction->end && !(end->kind == TOKEN_COMMA && end[1].kind == TOKEN_NAME))
    end = token_skip(end);
  return end;
}

// Moves the steps' indices of the instructions from `first` to the end of its function.
static void shift_indices(Variation *variation, const Statement *first, unsigned count) {
  const Outline *outline = variation->outline;
  for (unsigned i = 0; i < outline->mentions->len; i++) {
    const Mention *mention = &g_array_index(outline->mentions, Mention, i);
    const Statement *named = mention->instruction;
    if (!named || named->function != first->function || named < first)
      continue;
    const char *digits = steps_line(outline->source, mention->step) + mention->offset;
    unsigned index = (unsigned)g_ascii_strtoull(digits, nullptr, 10) + count;
    splice_step(variation, mention->step, mention->offset, mention->length,
                text_format(variation, "%u", index));
  }
}

void code_declare_intrinsics(Variation *variation, const CaseModule *module, const char *lines) {
  static const struct {
    const char *name, *declaration;
  } intrinsics[] = {
      {"@llvm.type.test", "declare i1 @llvm.type.test(i8*, metadata)"},
      {"@llvm.assume", "declare void @llvm.assume(i1)"},
      {"@llvm.donothing", "declare void @llvm.donothing()"},
      {"@llvm.stacksave", "declare i8* @llvm.stacksave()"},
  };
  for (unsigned i = 0; i < G_N_ELEMENTS(intrinsics); i++)
    if (strstr(lines, intrinsics[i].name) && !module_mentions(module, intrinsics[i].name))
      splice_entity(variation, module, intrinsics[i].declaration);
}

void code_insert(Variation *variation, const Statement *before, const char *lines) {
  unsigned count = 1;
  for (const char *at = lines; (at = strchr(at, '\n')); at++)
    count++;
  splice_before(variation, before->first, text_format(variation, "%s\n  ", lines));
  shift_indices(variation, before, count);
  code_declare_intrinsics(variation, before->module, lines);
}

// A call of one of the module's functions, or "".
static const char *draw_call(Variation *variation, const CaseModule *module) {
  Global callee;
  if (!global_pick(variation, module, &callee) || callee.kind != AS_FUNCTION)
    return "";
  const char *arguments = "";
  Token *open = syntax_parameters(callee.statement);
  for (Token *item = open + 1; item < open->partner && item->type_end;
       item = syntax_item_end(item) + 1)
    arguments = text_format(variation, "%s%s%s undef", arguments, *arguments ? ", " : "",
                            text_of(variation, item, item->type_end));
  const char *result =
      syntax_returns_void(callee.statement) ? "" : text_fill(variation, "%v$N = ", "", "");
  return text_format(variation, "%scall addrspace(%u) %s %s(%s)", result, callee.space, callee.type,
                     callee.name, arguments);
}

// A copy of the instruction, under another name if it has a result.
static const char *copy_instruction(Variation *variation, const Statement *instruction) {
  if (instruction->terminates)
    return "";
  const char *name = instruction->symbol ? text_fill(variation, "%v$N ", "", "") : "";
  return text_format(variation, "%s%s", name,
                     text_of(variation, instruction->first + (*name != 0), instruction->end));
}

void vary_add_instruction(Variation *variation) {
  static const char others[] = "%v$N = alloca i32|"
                               "%v$N = alloca i8, i32 4, align 16\n  store volatile i8 0, i8* %v$N|"
                               "%n$N = load i32, i32* undef\n  %v$N = alloca i8, i32 %n$N|"
                               "%v$N = load atomic i32, i32* undef acquire, align 4|"
                               "%v$N = fadd float 1.0, undef|"
                               "%v$N = call i8* @llvm.stacksave()|"
                               "call void @llvm.assume(i1 true)|"
                               "call void asm sideeffect \"\", \"\"()|"
                               "call void undef()|"
                               "fence seq_cst|";
  const Statement *before = pick_statement(variation, nullptr, code_has_room);
  if (!before)
    return;
  const char *lines = nullptr;
  if (variation_chance(variation, 35))
    lines = draw_call(variation, before->module);
  else if (variation_chance(variation, 40))
    lines = copy_instruction(variation, before);
  else
    lines = text_fill(variation, text_choose(variation, others, '|'), "", "");
  if (*lines)
    code_insert(variation, before, lines);
}

// Splitting a block would leave phis with the wrong predecessor, and pads do not mix.
static bool takes_landing_pad(const Statement *function) {
  for (const Statement *statement = function; statement < function->last; statement++)
    if (syntax_has_opcode(statement, "phi landingpad catchpad cleanuppad "))
      return false;
  return true;
}

static void make_invoke(Variation *variation, const Statement *call) {
  Global old;
  if (!takes_landing_pad(call->function) || token_is(call->opcode - 1, "musttail") ||
      strstr(text_of(variation, call->first, call->end), "@llvm.") ||
      !global_read(variation, call->function, &old))
    return;
  Global function = old;
  if (!*old.properties[PROPERTY_PERSONALITY]) {
    function.properties[PROPERTY_PERSONALITY] = "personality i32 (...)* @__gxx_personality_v0";
    if (!module_mentions(call->module, "@__gxx_personality_v0"))
      splice_entity(variation, call->module, "declare i32 @__gxx_personality_v0(...)");
  }
  global_write(variation, &old, &function);
  Token *end = code_operands_end(call);
  splice_tokens(variation, call->opcode - token_is_any(call->opcode - 1, "tail notail "),
                call->opcode + 1, "invoke");
  splice_tokens(variation, end, call->end, "");
  splice_after(variation, end - 1,
               text_fill(variation,
                         " to label %next$N unwind label %pad$N$V\npad$N:\n"
                         "  %v$N = landingpad { i8*, i32 } cleanup\n"
                         "  resume { i8*, i32 } %v$N\nnext$N:",
                         "", end < call->end ? text_of(variation, end, call->end) : ""));
  shift_indices(variation, call + 1, 2);
}

static void make_call(Variation *variation, Statement *invoke) {
  Token *edge = invoke->opcode;
  while (edge < invoke->end && !syntax_is_edge(edge))
    edge++;
  if (edge < invoke->end)
    edit_jump(variation_cut(variation), invoke, edge);
}

void vary_call_kind(Variation *variation) {
  Statement *call = pick_statement(variation, nullptr, code_is_call);
  if (!call)
    return;
  bool marked = token_is_any(call->opcode - 1, "tail musttail notail ");
  if (call->terminates)
    make_call(variation, call);
  else if (variation_chance(variation, 50))
    make_invoke(variation, call);
  else if (variation_chance(variation, 30) &&
           !token_opens(code_operands_end(call)[-1].partner, '['))
    splice_after(variation, code_operands_end(call) - 1,
                 text_choose(variation, " [ \"deopt\"(i32 1) ]| [ \"note\"(i8* null) ]|", '|'));
  else
    splice_tokens(variation, call->opcode - marked, call->opcode + 1,
                  syntax_has_opcode(call + 1, "ret ") && variation_chance(variation, 20)
                      ? "musttail call"
                      : text_choose(variation, "call|tail call|notail call|", '|'));
}
