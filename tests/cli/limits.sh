#!/usr/bin/env bash
# Deep or huge input, and a limit on memory, give a verdict or a plain error, and never a finding.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

# with_module FILE: a case that loads and clones the module on standard input.
with_module() { { echo ';--- a.ll' && cat && printf '\n;--- steps\nload a\nclone-module a b\n'; } >"$1"; }
repeat() { awk -v count="$1" -v text="$2" 'BEGIN { while (count--) printf "%s", text }'; }

{ echo '@g = external global' && repeat 300000 '[1 x ' && echo i8 && repeat 300000 ']'; } |
  with_module deep.case
run 1 replay deep.case --llvm 22 --json
json_holds 'first | .verdict == "skipped" and (.rule | contains("stack-overflow"))'
run 2 replay /dev/zero
stderr_has '/dev/zero: a case may hold at most 256 MiB'

skip_if_sanitized 'ASan cannot start under a limit on the address space'
ulimit -v 200000
echo '@g = global i8 0' | with_module small.case
run 0 replay small.case --llvm 22
run 2 replay /dev/zero
stderr_has '^irshake: /dev/zero: out of memory'

seq 300000 | sed 's/.*/@g& = global i32 &/' | with_module huge.case
run 2 replay huge.case --llvm 22
stderr_has '^irshake: huge.case:[0-9]+: out of memory'

# The module fits when it is read alone, but not beside its model.
seq 100000 | sed 's/.*/@g& = global i32 &/' >large.ll
"$IRSHAKE" fuzz --llvm 22 --jobs 1 --seed 1 --modules large.ll --time 20s --json >"$OUT" 2>"$ERR" &
until grep -q 'passed over: out of memory' "$ERR"; do
  kill -0 $! || fail "the campaign has not warned"
  sleep 0.05
done
kill -TERM $!
wait $! || fail "the campaign failed"
json_holds 'last | .own_faults == 0 and .invalid > 0'
