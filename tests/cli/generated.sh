#!/usr/bin/env bash
# Whatever the seeded cases find is a defect that the corpus knows. Anything else is a false finding,
# or a symptom or a defect that belongs in the corpus.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

skip_if_sanitized 'the verdicts differ without the guard'
for release in 22 14; do
  needs_llvm $release
  mkdir $release
  for seed in {1..60}; do "$IRSHAKE" generate --seed "$seed" --llvm $release >"$release/$seed.case"; done
  run 1 replay $release --llvm $release --json
  json_holds 'map(select(.verdict == "finding")) | length >= 5'
  unknown=$(jq -r 'select(.verdict == "finding" and .known == null) | "\(.case): \(.signature)"' "$OUT")
  [[ -z $unknown ]] || fail "not known: $unknown"
done
