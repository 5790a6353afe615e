#!/usr/bin/env bash
# A campaign goes on from what the last one has learned, even if that one had other steps.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

fuzz() { run 0 fuzz --llvm 22 --jobs 1 --no-reduce --json --seed "$1" --time "$2"; }
# The state ends with 128 Ki counters, the pool's count in 8 bytes, and 2048 genomes of 240 bytes.
pool=$((2048 * 240))
last_state() { sqlite3 irshake.db "SELECT hex(substr(value, $1, $2)) FROM state ORDER BY rowid DESC LIMIT 1"; }

fuzz 1 0.5s
genome=$(last_state -$pool 240)
[[ $genome == *[1-9]* ]] || fail "no genome was kept"
met=$(jq -s last.combinations "$OUT")
fuzz 2 0.1s
json_holds "last.combinations >= $met"
[[ $(last_state -$pool 240) == "$genome" ]] || fail "the pool is lost"

# This state has a row of steering less, and counters that are all set.
sqlite3 irshake.db "UPDATE state SET key = 'learning/0.1.0/123456/22', value = CAST(
  printf('%.*c', length(value) - $pool - 8 - 512, 'x') || substr(value, -$pool - 8) AS BLOB)"
fuzz 3 0.1s
json_holds 'last.combinations < 65536'
[[ $(last_state -$pool 240) == "$genome" ]] || fail "the pool of other tables is lost"
