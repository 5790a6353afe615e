#include "generators/features.h"

static const struct {
  const char *name;
  unsigned percent;
} feature_rows[FEATURE_COUNT] = {
#define FEATURE_ROW(constant, name, percent) {name, percent},
    FEATURE_TABLE(FEATURE_ROW)
#undef FEATURE_ROW
};

const char *feature_name(Feature feature) {
  return feature_rows[feature].name;
}

unsigned feature_percent(Feature feature) {
  return feature_rows[feature].percent;
}
