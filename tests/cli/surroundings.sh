#!/usr/bin/env bash
# What irshake inherits: a preloaded allocator, and a share of the processors.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

first_processor=$(taskset -cp $$ | sed -E 's/.*: ([0-9]+).*/\1/')
run 0 targets build 22
: >"$OUT"
taskset -c "$first_processor" "$IRSHAKE" fuzz --llvm 22 --no-reduce --json >"$OUT" 2>"$ERR" &
until [[ -s $OUT ]]; do
  kill -0 $! || fail "the campaign has ended"
  sleep 0.05
done
lanes=$(pgrep -c -P $!)
kill -TERM $!
wait $! || fail "the campaign failed"
((lanes == 1)) || fail "$lanes jobs on one processor"

skip_if_sanitized 'ASan must be the first allocator'
LD_PRELOAD=libjemalloc.so.2 run 0 replay "$ROOT"/corpus/defects/link-*.case "$ROOT/tests/cases/steps" --llvm 22
stderr_lacks 'cannot be preloaded'
