#!/usr/bin/env bash
# engines.sh [TIME [FUZZ OPTION...]]: runs each engine on one core for TIME (default 5m), from an
# empty database. $IRSHAKE names the executable.
#
# Defects are distinct signatures, and "alone" those that no other engine found. Combinations are
# the model's coverage. Edges are LLVM's, and need --llvm with a target that has --coverage.
set -euo pipefail
irshake=${IRSHAKE:-$(dirname "$0")/../build/irshake}
time=${1:-5m}
engines=(builtin libfuzzer afl)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for engine in "${engines[@]}"; do
  "$irshake" fuzz --engine "$engine" --time "$time" --jobs 1 --seed 1 --no-reduce --json \
    --db "$scratch/$engine.db" "${@:2}" |
    jq -s --arg engine "$engine" 'last + {$engine, found: map(.signature // empty) | unique}'
done >"$scratch/runs"

jq -rs '. as $runs | ["engine", "defects", "alone", "steps/CPU-s", "combinations", "edges"],
  (.[] | [.engine, .findings, (.found - [($runs - [.])[].found[]] | length),
          (.steps / .cpu_seconds | round), .combinations, .edges]) | @tsv' "$scratch/runs" |
  expand -t 14
