#!/usr/bin/env bash
# libFuzzer and AFL++, started by irshake and run by hand.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

mkdir tmp
export TMPDIR=$PWD/tmp
fuzz=(fuzz --llvm 22 --jobs 1 --seed 1 --no-reduce --json)

eventually() {
  for _ in {1..300}; do
    "$@" && return
    sleep 0.1
  done
  fail "it never came true: $*"
}
nothing_is_left() {
  [[ -z $(ls tmp) ]] && ! grep -qszxF "IRSHAKE_TEST_MARK=$SCRATCH" /proc/[0-9]*/environ
}
has_two_findings() { (($(grep -c signature "$OUT") >= 2)); }
# The mark is in the environment of the processes that irshake starts, and of no other.
start() {
  : >"$OUT"
  IRSHAKE_TEST_MARK=$SCRATCH "$IRSHAKE" "${fuzz[@]}" "$@" >"$OUT" 2>"$ERR" &
  eventually has_two_findings
}

run 0 targets build 22
run 2 fuzz --engine honggfuzz
stderr_has 'builtin, libfuzzer and afl'
PATH=$PWD/tmp run 2 fuzz --engine afl
stderr_has 'install the package afl\+\+'
PATH=$PWD/tmp run 2 fuzz --engine libfuzzer
stderr_has 'install the package clang'
run 2 fuzz --engine afl --serve </dev/null
stderr_has 'for a harness'

for engine in libfuzzer afl; do
  run 0 harness "$engine" "$engine"
  run 2 harness "$engine" "$engine"
  stderr_has 'File exists'

  ASAN_OPTIONS=detect_leaks=0 LSAN_OPTIONS=verbosity=0 start --engine "$engine" --db "$engine.db"
  kill -TERM $!
  wait $! || fail "the campaign failed"
  json_holds 'last | .steps > 0 and .findings >= 2 and .combinations > 0'
  [[ $(sqlite3 "$engine.db" 'SELECT engine FROM campaigns') == "$engine" ]] || fail "not recorded"
  nothing_is_left || fail "$engine has left something behind"

  start --engine "$engine" --db "$engine.db"
  kill -KILL $!
  wait $! 2>/dev/null || true
  eventually nothing_is_left
done

start --engine libfuzzer --db libfuzzer.db
pkill -KILL -x engine-launcher -P "$(pgrep -P $!)"
wait $! && fail "a campaign that lost its engine ended as if complete"
stderr_has 'its launcher has died'
rm -r tmp/*

mkdir broken
printf '#!/bin/sh\nprintf "out of \\033[1morder"\n' >broken/afl-fuzz
chmod +x broken/afl-fuzz
PATH=$PWD/broken:$PATH run 2 "${fuzz[@]}" --engine afl
stderr_has 'out of order'

# A compiler is judged by what it does, and heard wherever it speaks.
mkdir odd
cat >odd/clang <<END
#!/bin/sh
[ "\$1" = -print-runtime-dir ] && echo /no/such/folder || exec "$(command -v clang)" "\$@"
END
printf '#!/bin/sh\necho "no licence to instrument"\nexit 1\n' >odd/afl-clang-fast
chmod +x odd/*
PATH=$PWD/odd:$PATH IRSHAKE_CACHE=$PWD/cache run 0 harness libfuzzer odd/made
PATH=$PWD/odd:$PATH IRSHAKE_CACHE=$PWD/cache run 2 harness afl odd/unmade
stderr_has 'no licence to instrument'

# crash_file_holds FILE DB: it replays and reduces to a finding that the database has.
crash_file_holds() {
  run 1 replay "$1" --llvm 22 --json
  local symptom
  symptom=$(jq -s 'first.symptom' "$OUT")
  run 0 findings --db "$2" --json
  json_holds "any(.symptom == $symptom)"
  run 0 reduce "$1" --llvm 22 --time 0.3s --json
  json_holds "first.text | contains($symptom)"
}

printf -v command '%q ' "$IRSHAKE" fuzz --llvm 22 --no-reduce
IRSHAKE_COMMAND="$command --db first.db" libfuzzer/harness -seed=1 -max_total_time=30 \
  libfuzzer/seeds >"$OUT" 2>"$ERR" && fail "libFuzzer met no finding"
crash_file_holds crash-* first.db

# AFL++ keeps no crash file for a seed, so it gets one that passes.
mkdir passing
for seed in afl/seeds/*; do
  "$IRSHAKE" replay "$seed" --llvm 22 >"$OUT" && cp "$seed" passing && break
done
IRSHAKE_COMMAND="$command --db second.db" AFL_CUSTOM_MUTATOR_LIBRARY=afl/mutator.so \
  AFL_CUSTOM_MUTATOR_ONLY=1 AFL_BENCH_UNTIL_CRASH=1 AFL_NO_UI=1 AFL_NO_AFFINITY=1 \
  AFL_SKIP_CPUFREQ=1 AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 IRSHAKE_TEST_MARK=$SCRATCH \
  afl-fuzz -i passing -o out -t 60000 -s 1 -V 30 -- afl/harness >"$OUT" 2>"$ERR" ||
  fail "afl-fuzz failed"
eventually nothing_is_left
crash_file_holds out/default/crashes/id:000000* second.db

echo 'not a case' >notes
run 2 replay notes
