#!/usr/bin/env bash
# However a campaign ends, it leaves no process and a sound database.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

# eventually COMMAND...
eventually() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    ((SECONDS < deadline)) || fail "it never came true: $*"
    sleep 0.02
  done
}

needs_llvm 14

# Job control gives the campaign a process group, as a terminal does.
set -m
ulimit -c 0
fuzz=(fuzz --llvm 14 --time 2m --jobs 1 --seed 1 --no-reduce)

has_finding() { grep -qa first_seen_s "$OUT"; }
is_gone() { ! pgrep -g "$campaign" -r R,S,D,T >/dev/null; }
has_lane() { lane=$(pgrep -P "$campaign") && [[ $lane != "${1-}" ]]; }
kill_workers() { pkill -KILL -P "$lane"; }

start() {
  : >"$OUT"
  "$IRSHAKE" "${fuzz[@]}" --db "$1" --json >"$OUT" 2>"$ERR" &
  campaign=$!
  trap 'kill -KILL -- "-$campaign" 2>/dev/null || true; rm -rf "$SCRATCH"' EXIT
  eventually has_finding
}

# finish STATUS DATABASE
finish() {
  local status=0 announced
  wait "$campaign" 2>/dev/null || status=$?
  ((status == $1)) || fail "the campaign exited with $status, not $1"
  eventually is_gone
  [[ $(sqlite3 "$2" 'PRAGMA integrity_check') == ok ]] || fail "$2 is damaged"
  announced=$(jq -sc 'map(.signature // empty)' "$OUT")
  run 0 findings --db "$2" --json
  json_holds "$announced - map(.signature) == []"
}

start interrupted.db
kill -INT -- "-$campaign"
eventually grep -qa cpu_seconds "$OUT"
json_holds 'last | .elapsed_s < 120 and .findings > 0'
finish 0 interrupted.db

# The campaign outlives its workers and its lanes, and does not blame LLVM for their deaths.
start wounded.db
eventually has_lane
eventually kill_workers
kill -KILL "$lane"
eventually has_lane "$lane"
eventually kill_workers
kill -TERM "$campaign"
eventually grep -qa cpu_seconds "$OUT"
json_holds 'last.own_faults == 0 and all(.signature // "" | endswith("/exit") | not)'
finish 0 wounded.db

# A lane's own crash is reported. So is a lane that had to be killed before it had finished.
start crashed.db
eventually has_lane
kill -ABRT "$lane"
eventually has_lane "$lane"
stderr_has 'irshake itself crashed in a lane'
kill -STOP "$lane"
kill -TERM "$campaign"
eventually grep -qa cpu_seconds "$OUT"
json_holds 'last.unconfirmed > 0'
finish 0 crashed.db

# A lane that can open no file, for a worker or for the database, ends the campaign with an error.
start starved.db
eventually has_lane
prlimit --pid "$lane" --nofile=3
is_starved() { kill_workers || true && grep -qaE 'a lane could not go on|Too many open files' "$ERR"; }
eventually is_starved
finish 2 starved.db
[[ $(sqlite3 starved.db 'SELECT count(*) FROM state') == 1 ]] || fail "what it has learned is lost"

start killed.db
kill -KILL "$campaign"
finish 137 killed.db

# On a terminal the status line is redrawn in place, and cleared at the end.
printf -v command '%q ' "$IRSHAKE" "${fuzz[@]}" --time 0.5s --db killed.db
SHELL=bash script -qec "$command" /dev/null >"$OUT" </dev/null || fail "the campaign failed on a terminal"
stdout_has $'\r\e\\[K0:00:0[01] left, [0-9]+ steps/s, [0-9]+ cases, [0-9]+ findings \\([0-9]+ new\\)\r'
stdout_has $'\r\e\\[K[0-9]+ cases and [0-9]+ steps'
run 0 "${fuzz[@]}" --time 0.2s --db killed.db
stderr_lacks $'\e'
