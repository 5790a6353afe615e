#include "triage/export/fields.h"

#include "core/model/names.h"
#include "triage/export/path.h"

typedef struct FieldRow {
  Kind kind; // a function stands for all globals, and an instruction for expressions too
  unsigned field;
  unsigned since;
  const char *getter; // a format for the object
  // A format for the enumerators that follow it; "text" for a hashed string; NULL for a number.
  const char *values;
} FieldRow;

static const FieldRow rows[] = {
    {KIND_FUNCTION, GLOBAL_LINKAGE, 0, "%s->getLinkage()",
     "GlobalValue::%sLinkage External AvailableExternally LinkOnceAny LinkOnceODR WeakAny WeakODR "
     "Appending Internal Private ExternalWeak Common"},
    {KIND_FUNCTION, GLOBAL_VISIBILITY, 0, "%s->getVisibility()",
     "GlobalValue::%sVisibility Default Hidden Protected"},
    {KIND_FUNCTION, GLOBAL_DLL_STORAGE, 0, "%s->getDLLStorageClass()",
     "GlobalValue::%sStorageClass Default DLLImport DLLExport"},
    {KIND_FUNCTION, GLOBAL_THREAD_LOCAL, 0, "%s->getThreadLocalMode()",
     "GlobalValue::%s NotThreadLocal GeneralDynamicTLSModel LocalDynamicTLSModel "
     "InitialExecTLSModel LocalExecTLSModel"},
    {KIND_FUNCTION, GLOBAL_UNNAMED_ADDR, 0, "%s->getUnnamedAddr()",
     "GlobalValue::UnnamedAddr::%s None Local Global"},
    {KIND_FUNCTION, GLOBAL_DSO_LOCAL, 0, "%s->isDSOLocal()", "%s false true"},
    {KIND_FUNCTION, GLOBAL_PARTITION, 0, "%s->getPartition()", "text"},
    {KIND_FUNCTION, GLOBAL_SANITIZER, 15, "sanitizer_bits(%s)", nullptr},
    {KIND_FUNCTION, GLOBAL_ALIGNMENT, 0, "alignment_field(%s->getAlign())", nullptr},
    {KIND_FUNCTION, GLOBAL_SECTION, 0, "%s->getSection()", "text"},
    {KIND_FUNCTION, GLOBAL_CONSTANT, 0, "%s->isConstant()", "%s false true"},
    {KIND_FUNCTION, GLOBAL_EXTERNALLY_INITIALIZED, 0, "%s->isExternallyInitialized()",
     "%s false true"},
    {KIND_FUNCTION, GLOBAL_CODE_MODEL, 18, "%s->getCodeModelRaw()", nullptr},
    {KIND_FUNCTION, GLOBAL_CALLING_CONVENTION, 0, "%s->getCallingConv()", nullptr},
    {KIND_FUNCTION, GLOBAL_COLLECTOR, 0, "(%1$s->hasGC() ? %1$s->getGC() : \"\")", "text"},
    {KIND_FUNCTION, GLOBAL_PREFERRED_ALIGNMENT, 23, "alignment_field(%s->getPreferredAlignment())",
     nullptr},
    {KIND_MODULE, MODULE_LAYOUT, 0, "%s->getDataLayoutStr()", "text"},
    {KIND_MODULE, MODULE_TRIPLE, 0, "triple_text(*%s)", "text"},
    {KIND_MODULE, MODULE_SOURCE, 0, "%s->getSourceFileName()", "text"},
    {KIND_MODULE, MODULE_UNFINDABLE, 0, "findsAllItsNames(*%s)", "%s true"},
    {KIND_COMDAT, COMDAT_SELECTION, 0, "%s->getSelectionKind()",
     "Comdat::%s Any ExactMatch Largest NoDeduplicate SameSize"},
    {KIND_INSTRUCTION, OPERATION_FLAGS, 0, "optional_flags(%s)", nullptr},
    {KIND_INSTRUCTION, OPERATION_OPTIONS, 0, "subclass_data(%s)", nullptr},
    {KIND_NODE, NODE_LINE, 0, "%s->getLine()", nullptr},
    {KIND_NODE, NODE_ATOM_GROUP, 21, "%s->getAtomGroup()", nullptr},
    {KIND_ATTRIBUTE, 1, 0, "%s.getValueAsInt() >> 32", nullptr},
    {KIND_HANDLE, HANDLE_REPLACEMENTS, 0, "%s.replacements", nullptr}};

// The model knows a string by its hash alone, but the string stands in quotes in one of the
// modules.
static const char *find_text(Program *program, uint32_t hash) {
  const GPtrArray *modules = program->test_case->modules;
  for (unsigned i = 0; hash && i < modules->len; i++) {
    const GString *text = ((const CaseModule *)modules->pdata[i])->text;
    g_autofree char *string = g_malloc(text->len + 1);
    for (const char *at = text->str; (at = strchr(at, '"')); at++) {
      const char *cursor = at;
      size_t length = name_read(&cursor, text->str + text->len, false, string);
      if (text_field(string, length) == hash)
        return program_quote_bytes(program, string, length);
    }
  }
  return hash ? nullptr : "\"\"";
}

static const char *name_value(Program *program, const FieldRow *row, uint32_t value) {
  if (!row->values)
    return program_format(program, "%u", value);
  if (strcmp(row->values, "text") == 0)
    return find_text(program, value);
  g_auto(GStrv) words = g_strsplit(row->values, " ", -1);
  return value < g_strv_length(words) - 1 ? program_format(program, words[0], words[value + 1])
                                          : nullptr;
}

const char *fields_condition(Program *program, const char *object, Kind kind, unsigned field,
                             uint32_t value) {
  kind = is_global_kind(kind) ? KIND_FUNCTION : is_operation(kind) ? KIND_INSTRUCTION : kind;
  for (const FieldRow *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
    if (row->field != field || row->kind != kind)
      continue;
    const char *name = name_value(program, row, value);
    program_require(program, row->since);
    return name ? program_format(program, "%s == %s", program_format(program, row->getter, object),
                                 name)
                : nullptr;
  }
  return nullptr;
}
