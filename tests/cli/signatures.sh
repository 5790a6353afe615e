#!/usr/bin/env bash
# Each defect of the corpus has a signature of its own, with every frame named, although the process
# loads one adapter after another.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

is_sanitized && exit 0 # the verdicts differ without the guard
for release in 14 22; do
  run 0 replay "$ROOT/corpus/defects" "$ROOT/corpus/passes" --llvm $release --jobs 1 --json
  json_holds 'map(select(.status == "XFAIL").signature) | length > 50 and length == (unique | length)'
  stdout_lacks '"signature":"[^"]*\?'
done
