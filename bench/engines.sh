#!/usr/bin/env bash
# engines.sh [TIME [FUZZ OPTION...]]: runs each engine on one core for TIME (default 5m), from an
# empty database. $IRSHAKE names the executable.
#
# Defects are distinct signatures, and "alone" those that no other engine found. Combinations are
# the model's coverage. Edges are LLVM's, and need --llvm with a target that has --coverage. Speed
# is steps for each CPU-second, the engine's own processes included, against the built-in engine.
set -euo pipefail
irshake=${IRSHAKE:-$(dirname "$0")/../build/irshake}
time=${1:-5m}
engines=(builtin libfuzzer afl)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for engine in "${engines[@]}"; do
  "$irshake" fuzz --engine "$engine" --time "$time" --jobs 1 --seed 1 --json \
    --db "$scratch/$engine.db" "${@:2}" |
    jq -s --arg engine "$engine" \
      'last + {$engine, found: map(.signature // empty) | unique} | .speed = .steps / .cpu_seconds'
done >"$scratch/runs"

jq -rs '. as $runs | ["engine", "defects", "alone", "combinations", "edges", "steps/CPU-s", "speed"],
  (.[] | [.engine, .findings, (.found - [($runs - [.])[].found[]] | length), .combinations, .edges,
          (.speed | round), "\(100 * .speed / $runs[0].speed | round / 100)x"]) | @tsv' "$scratch/runs" |
  expand -t 14
