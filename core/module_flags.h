// How a module flag merges in a link, numbered as in LangRef.
#pragma once

typedef enum Behaviour {
  FLAG_ERROR = 1,
  FLAG_WARNING,
  FLAG_REQUIRE,
  FLAG_OVERRIDE,
  FLAG_APPEND,
  FLAG_APPEND_UNIQUE,
  FLAG_MAX,
  FLAG_MIN,
} Behaviour;
