#include "triage/export/witness.h"

bool is_among(const char *word, const char *words) {
  g_auto(GStrv) list = g_strsplit(words, " ", -1);
  return g_strv_contains((const char *const *)list, word);
}

static const char *take_word(Witness *witness, const char **line) {
  size_t length = strcspn(*line, " ");
  const char *word = g_string_chunk_insert_len(witness->strings, *line, (gssize)length);
  *line += length + ((*line)[length] == ' ');
  return word;
}

static unsigned take_number(Witness *witness, const char **line) {
  return (unsigned)g_ascii_strtoull(take_word(witness, line), NULL, 10);
}

static const char *unescape(Witness *witness, const char *rest) {
  g_autofree char *text = g_strcompress(rest);
  return g_string_chunk_insert(witness->strings, text);
}

static Sort take_sort(Witness *witness, const char **line) {
  const char *kind = take_word(witness, line);
  return (Sort){kind, take_word(witness, line)};
}

static void read_line(Witness *witness, const char *line) {
  Path *path = *witness->claim ? &witness->other : &witness->path;
  const char *word = take_word(witness, &line);
  if (is_among(word, "module slot")) {
    path->from_slot = *word == 's';
    path->root = take_word(witness, &line);
  } else if (is_among(word, "is") && path->length) {
    path->hops[path->length - 1].found = take_sort(witness, &line);
  } else if (is_among(word, "expected")) {
    ExpectedType *type = &witness->type;
    witness->expected = take_sort(witness, &line);
    unsigned *numbers[] = {&type->code, &type->size, &type->variant, &type->parts};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
      *numbers[i] = take_number(witness, &line);
    type->name = unescape(witness, line);
  } else if (is_among(word, "claim")) {
    witness->claim = take_word(witness, &line);
    witness->argument = is_among(witness->claim, "text")
                            ? unescape(witness, line)
                            : g_string_chunk_insert(witness->strings, line);
  } else if (*word && path->length < WITNESS_MAX_HOPS) {
    unsigned index = take_number(witness, &line);
    path->hops[path->length++] = (Hop){word, unescape(witness, line), index, {"", ""}};
  }
}

Witness *witness_parse(const Verdict *verdict) {
  Witness *witness = g_new(Witness, 1);
  *witness = (Witness){.claim = "",
                       .argument = "",
                       .expected = {"", ""},
                       .type.name = "",
                       .strings = g_string_chunk_new(sizeof verdict->witness)};
  g_auto(GStrv) lines = g_strsplit(verdict->witness, "\n", -1);
  for (char **line = lines; *line; line++)
    read_line(witness, *line);
  return witness;
}

void witness_free(Witness *witness) {
  g_string_chunk_free(witness->strings);
  g_free(witness);
}

guint64 witness_number(const Witness *witness, unsigned index) {
  g_auto(GStrv) words = g_strsplit(witness->argument, " ", -1);
  return index < g_strv_length(words) ? g_ascii_strtoull(words[index], NULL, 10) : 0;
}
