#!/usr/bin/env bash
# kills.sh [ROUNDS [SEED]]: starts ROUNDS campaigns (100), on each engine in turn, and at a random
# moment sends SIGKILL to a worker, a lane or irshake itself. After each, every finding that was
# printed must be in a sound database, and no process or temporary file may be left. A campaign
# that has lost only a worker or a lane must also go on, and end normally.
# shellcheck source=bench/common.bash
source "$(dirname "$(readlink -f "$0")")/common.bash"

rounds=${1:-100} seed=${2:-1}
[[ $# -le 2 && $rounds,$seed =~ ^[1-9][0-9]*,[0-9]+$ ]] || usage
prepare 22
RANDOM=$seed
engines=(builtin libfuzzer afl) victims=(worker lane irshake)
for engine in libfuzzer afl; do quietly "$irshake" harness $engine $engine; done # compiles them
mkdir tmp

# eventually COMMAND...
eventually() {
  local deadline=$((SECONDS + 30))
  until "$@"; do
    ((SECONDS < deadline)) || return 1
    sleep 0.01
  done
}

# Only descendants of the campaign are ever chosen. An engine's launcher has another name.
choose_target() {
  target=$campaign
  [[ $victim == irshake ]] || target=$(pgrep -x irshake -P "$target") || return
  [[ $victim != worker ]] || target=$(pgrep -x irshake -P "$target" | shuf -n 1)
  [[ $target ]]
}
strike() { choose_target && kill -KILL "$target" 2>/dev/null; }
is_clean() { [[ -z $(ls tmp) ]] && ! grep -qszxF "TMPDIR=$PWD/tmp" /proc/[0-9]*/environ; }
pause() { sleep "$(printf '0.%03d' $((RANDOM % $1)))"; }

# It exists beforehand, so that even the earliest kill leaves one to check.
start_database() {
  rm -f night.db night.db-journal
  quietly "$irshake" fuzz --llvm 22 --jobs 1 --time 0.001s --db night.db
}

complain() {
  echo "round $round, $engine, $victim: $*" >&2
  cat errors >&2
  faults=$((faults + 1))
}

check_round() {
  local stored lost
  [[ $victim == irshake || $1 == 0 ]] || complain "the campaign exited with $1"
  eventually is_clean || complain "a process or a file is left"
  stored=$("$irshake" findings --db night.db --json | jq -s 'map(.signature)') ||
    { complain "the database cannot be read" && return; }
  [[ $(sqlite3 night.db 'PRAGMA integrity_check; PRAGMA foreign_key_check') == ok ]] ||
    complain "the database is damaged"
  lost=$(jq -sr --argjson stored "$stored" 'map(.signature // empty) - $stored | .[]' output)
  [[ -z $lost ]] || complain "lost: $lost"
  # Such a signature would blame LLVM for the kill.
  [[ $stored != *'/exit"'* ]] || complain "the kill was stored as a finding"
  printed=$((printed + $(jq -s 'map(.signature // empty) | length' output)))
}

faults=0 printed=0
for ((round = 0; round < rounds; round++)); do
  engine=${engines[round % 3]} victim=${victims[round / 3 % 3]}
  # A young database is written to most; an older one shows that a campaign resumes after a kill.
  ((round % 4)) || start_database
  TMPDIR=$PWD/tmp "$irshake" fuzz --llvm 22 --engine "$engine" --jobs 1 --time 1m --seed "$RANDOM" \
    --json --db night.db >output 2>errors &
  campaign=$!
  pause 1000
  eventually strike || complain "there was nothing to kill"
  if [[ $victim != irshake ]]; then
    pause 300
    kill -TERM "$campaign" || complain "the campaign has ended early"
  fi
  status=0
  wait "$campaign" 2>/dev/null || status=$?
  check_round "$status"
done
echo "$rounds kills, $printed findings printed, $faults faults"
((faults == 0))
