#!/usr/bin/env bash
# What a campaign stores, and its options.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

run 0 fuzz --llvm 14 --time 3s --jobs 1 --seed 1 --json
json_holds 'last | .programs > 0 and .steps > .programs and .steps == (.mix | add) and .own_faults == 0'
json_holds 'length > 1 and last.findings == length - 1 and (.[:-1] | all(.new == (.known == null)))'
json_holds 'last | .predicted_steps > .steps * 0.8 and .predicted_steps + .partly_predicted_steps < .steps'
json_holds 'last.gaps | .["failed-link"] > 0 and .["inlined-body"] > 0'
mapfile -t ids < <(sqlite3 irshake.db "SELECT id FROM finding_summary WHERE reproducibility = 'reproducible'")
run 0 replay "${ids[@]}" --jobs 2 --json
json_holds "length == ${#ids[@]} and all(.status == \"XFAIL\" and .llvm == \"14\")"

# A finding's history is read, and run before it.
harmless=$';--- steps\nnew a\n;--- end\n'
sqlite3 irshake.db "UPDATE cases SET reproducibility = 'needs-history', history = '$harmless$harmless'"
run 0 replay "${ids[0]}"
sqlite3 irshake.db "UPDATE cases SET history = history || ';--- steps' || char(10, 27) || '[2J'"
run 2 replay "${ids[0]}"
stderr_has "the history of finding ${ids[0]}:2: .*\\\\1[bB]\\[2J"

# The corpus goes first, and releases are compared.
mkdir corpus
cp "$ROOT/corpus/defects/link-poison-becomes-undef.case" corpus
run 0 replay corpus --llvm 14 --json
signature=$(jq .symptom "$OUT")
both=(fuzz --llvm 14 --llvm 22 --corpus corpus --db both.db --time 1s --jobs 1 --seed 1 --no-reduce --json)
run 1 "${both[@]}" --fail-on-new
json_holds "first | .signature == $signature and .new and .llvm == \"14\" and .passes_on == [\"22\"]"
status=0
"$IRSHAKE" "${both[@]}" --shard 2/3 --fail-on-new >"$OUT" 2>"$ERR" || status=$?
json_holds "(first | .signature == $signature and (.new | not)) and ($status == 1) == (last.new_findings > 0)"
[[ $(sqlite3 both.db 'SELECT group_concat(shard, "") FROM campaigns') == 2/3 ]] || fail "the shard is not stored"
for shard in 4/3 1/0 1 a/b; do
  run 2 fuzz --shard $shard --db unmade.db
  stderr_has "takes I/N.*'$shard'"
done

# The user's own modules.
mkdir modules
echo '@users_own = global i8 0' >modules/good.ll
printf '@g = global i8 0\nnot IR\n' >modules/bad.ll
run 2 fuzz --modules modules/bad.ll --db unmade.db
stderr_has 'modules/bad.ll.*line 2'
run 2 fuzz --modules absent.ll --db unmade.db
stderr_has 'absent.ll'
[[ ! -e unmade.db ]] || fail "a campaign that did not start made a database"
run 0 fuzz --modules modules --db own.db --time 0.3s --jobs 1 --seed 1 --no-reduce
stderr_has 'modules/bad.ll'
for seed in {1..5}; do "$IRSHAKE" generate --seed "$seed" --modules modules/good.ll; done >"$OUT"
stdout_has '^@users_own'
