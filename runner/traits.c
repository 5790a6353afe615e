#include "runner/traits.h"

#include "runner/runner.h"
#include "targets/find.h"

#include <stdio.h>
#include <string.h>

// A worker has a copy of the traits, so it is restarted when one changes.
typedef struct Prober {
  Target target;
  Runner *runner;
} Prober;

static bool has_finding(const Prober *prober, const Case *probe) {
  return runner_run(prober->runner, probe, PATIENCE_FULL)->outcome == OUTCOME_FINDING;
}

static void flip(Prober *prober, Trait trait) {
  prober->target.traits.has[trait] ^= true;
  runner_restart(prober->runner);
}

static void run_probe(Prober *prober, Trait trait) {
  const char *text = trait_probe(trait);
  if (trait_is_syntax(trait)) {
    g_autoptr(GString) printed = runner_print_module(prober->runner, text, strlen(text), nullptr);
    prober->target.traits.has[trait] = printed;
    return;
  }
  g_autoptr(GError) error = nullptr;
  g_autoptr(Case) probe = case_parse(trait_reason(trait), text, strlen(text), &error);
  g_assert_no_error(error);
  if (!has_finding(prober, probe))
    return;
  flip(prober, trait);
  if (has_finding(prober, probe))
    flip(prober, trait);
}

Traits traits_probe(const Target *target, const Traits *doubtful) {
  Prober prober = {.target = *target};
  prober.runner = runner_new(&prober.target);
  for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
    if (doubtful->has[trait] && trait_probe(trait))
      run_probe(&prober, trait);
  runner_free(prober.runner);
  return prober.target.traits;
}

// The main branch is N.0.0 until release N branches off. From 18 on, releases start at N.1.0.
static bool is_development(const Target *target) {
  return target->release >= 18 ? g_str_has_prefix(strchr(target->version, '.'), ".0.")
                               : strstr(target->version, "git") != nullptr;
}

// Chooses the traits to probe. In a snapshot of a past release these are the ones that the release
// changed; in a snapshot of the newest or a later one, all.
static bool find_doubts(const Target *target, Traits *doubtful) {
  const Traits before = traits_of_release(target->release - 1);
  for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
    doubtful->has[trait] =
        target->release >= TARGET_NEWEST_RELEASE || before.has[trait] != target->traits.has[trait];
  return target->release > TARGET_NEWEST_RELEASE || is_development(target);
}

static bool inherit_traits(Target *overlay, GError **error) {
  g_autoptr(Target) base = target_find(overlay->prefix, error);
  if (!base || !traits_load_target(base, error))
    return false;
  overlay->traits = base->traits;
  return true;
}

// A snapshot may have its own release's value of a trait or the previous release's. Only another
// value is reported.
static void report_surprises(const Target *target, const Traits *found) {
  const Traits before = traits_of_release(target->release - 1);
  for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
    if (found->has[trait] != target->traits.has[trait] && found->has[trait] != before.has[trait])
      fprintf(stderr, "irshake: note: on LLVM %s this %s: %s\n", target->version,
              found->has[trait] ? "holds again" : "no longer holds", trait_reason(trait));
}

bool traits_settle(Target *target, GError **error) {
  Traits doubtful;
  if (!find_doubts(target, &doubtful))
    return true;
  if (target->source)
    return inherit_traits(target, error);
  const Traits found = traits_probe(target, &doubtful);
  report_surprises(target, &found);
  target->traits = found;
  return true;
}

bool traits_load_target(Target *target, GError **error) {
  return target->adapter || (target_load(target, error) && traits_settle(target, error));
}
