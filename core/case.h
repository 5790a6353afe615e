// The case file: a header, a part for each module, and the steps. docs/cases.md is the reference.
#pragma once

#include "core/error.h"
#include "core/verdict.h"

enum { CASE_MAX_BYTES = 256 << 20, CASE_FORMAT_VERSION = 1 };

// Stands after each of several cases that are stored as one text.
#define CASE_SEPARATOR ";--- end\n"

typedef struct CaseField {
  char *key;
  char *value;
} CaseField;

typedef struct CaseModule {
  char *name;    // without ".ll"
  GString *text; // LLVM assembly, with LF line ends
  unsigned line; // where the text starts in the file
} CaseModule;

typedef struct CaseStep {
  char *text; // one line, without its end
  unsigned line;
} CaseStep;

// The arrays own their elements and free those that are removed.
typedef struct Case {
  char *origin;       // the file's name, for messages
  GPtrArray *header;  // of CaseField
  GPtrArray *modules; // of CaseModule
  GPtrArray *steps;   // of CaseStep
} Case;

Case *case_new(const char *origin);
Case *case_copy(const Case *original);
void case_free(Case *test_case);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Case, case_free)

// Both check the layout, the header and the syntax of each step, but not the modules' IR.
// A byte order mark, CRLF, tabs and blank lines make no difference.
Case *case_parse(const char *origin, const char *text, size_t length, GError **error);
Case *case_read(const char *path, GError **error);

// Appends the file's text to `out`.
void case_print(const Case *test_case, GString *out);

// The bytes of its modules and steps.
size_t case_size(const Case *test_case);

// Gives each module and step the line that it has in the text of case_print.
void case_number_lines(Case *test_case);

CaseModule *case_add_module(Case *test_case, const char *name, const char *text, size_t length);
CaseModule *case_find_module(const Case *test_case, const char *name);
CaseStep *case_add_step(Case *test_case, const char *text);

// Whether two cases have the same modules and steps, whatever their headers say.
bool case_runs_same(const Case *first, const Case *second);
// Whether a step runs a pipeline, which takes the adapter with passes.
bool case_has_passes(const Case *test_case);

// The value of a header field, or NULL.
const char *case_field(const Case *test_case, const char *key);
// Replaces or appends a field; a NULL value removes it. Line ends in the value become spaces.
void case_set_field(Case *test_case, const char *key, const char *value);

// The same in the text of a case file that parses. All other bytes stay as they are.
void case_text_set_field(GString *text, const char *key, const char *value);

// What the header says of a major version. OUTCOME_PASS if the header lists no version at all;
// OUTCOME_SKIPPED if it lists some but not this one, in which case it promises nothing.
Outcome case_expected_outcome(const Case *test_case, unsigned release);
// Whether the header says that another defect strikes first on that release, and nothing else.
bool case_is_masked(const Case *test_case, unsigned release);
