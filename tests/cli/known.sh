#!/usr/bin/env bash
# Known defects and new ones, the user's own corpus, and the way up from old signatures.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

# The corpus's rauw-struct-not-zero, on another input and among things that play no part.
cat >mine.case <<'END'
; source: https://example.org/report/1, by a friend
;--- m.ll
@idle = weak global i8 3, section "odd"
@gone = external global i64
@triple = internal constant { i32, ptr, i16 } { i32 0, ptr @gone, i16 0 }
;--- steps
load m
hold $h m:@idle
rauw m:@gone null
END
run 1 replay mine.case --llvm 22 --json
json_holds 'first | .known == "rauw-struct-not-zero" and .signature == .known'
run 1 replay mine.case --llvm 22 --json --no-bundled
json_holds 'first | .known == null and (.signature | test("^uniquing/.*~[0-9a-f]{6}$"))'
own=$(jq .signature "$OUT")
run 1 replay "$ROOT/corpus/defects/rauw-struct-not-zero.case" --llvm 22 --json --no-bundled mine.case
json_holds "all(.signature == $own)"

# The user's corpus counts by option or by variable, and only where its case still fails.
mkdir ours
cp mine.case ours/our-name.case
run 1 replay mine.case --llvm 22 --no-bundled --known ours
stdout_has 'finding: our-name \(known\)'
stdout_has 'public report: https://example.org/report/1$'
IRSHAKE_KNOWN=:$PWD/ours run 1 replay mine.case --llvm 22 --no-bundled --json
json_holds 'first.known == "our-name"'
sed -i '1i ; passes: 22' ours/our-name.case
run 1 replay mine.case --llvm 22 --no-bundled --known ours --json
json_holds 'first.known == null'
run 2 replay mine.case --known absent
stderr_has 'absent: No such file'

# A case that used to give a wrong result lends no name to a crash.
mkdir milder
sed 's|^; symptom: .*|; symptom: link/wrong-type|' "$ROOT/corpus/defects/link-md-blockaddress-crash.case" >milder/old.case
run 1 replay "$ROOT/corpus/defects/link-md-blockaddress-crash.case" --llvm 22 --no-bundled --known milder --json
json_holds 'first | .oracle == "crash" and .known == null'

# Where a case is masked, it must fail, under any name, and it stands for no defect.
mkdir masked
{ printf '; defect: link-md-blockaddress-crash\n; fails: 14\n; masked: 22\n' && cat mine.case; } >masked/m.case
run 0 replay masked --llvm 22 --no-bundled --known masked --json
json_holds 'first | .status == "XFAIL" and .known == null'
sed -i 's/^rauw.*//' masked/m.case
run 1 replay masked --llvm 22

# A known defect is stored and named, and is not new. The database learns of a corpus later.
around=(fuzz --llvm 22 --around mine.case --jobs 1 --seed 1 --fail-on-new --fail-fast --time 0.1s)
run 1 "${around[@]}" --no-bundled --json
json_holds "first | .signature == $own and .new and .known == null and .change == null"
run 0 mark 1 reported https://example.org/mine
run 0 upgrade --llvm 22
stdout_has '^finding 1: rauw-struct-not-zero$'
run 0 show 1 --json
json_holds 'first | .known == "rauw-struct-not-zero" and .status == "reported" and .url != null'
run 0 replay 1
mkdir first && cp mine.case first
run 0 fuzz --llvm 22 --corpus first --db known.db --jobs 1 --seed 1 --time 0.1s --json
json_holds 'first | .known == "rauw-struct-not-zero" and (.new | not)'

# A finding that was stored by its symptom gets its name from `reduce`.
run 0 fuzz --llvm 22 --corpus first --db raw.db --jobs 1 --seed 1 --time 0.1s --no-reduce --json
json_holds 'first | .signature == .symptom and .known == null'
run 0 reduce 1 --db raw.db
run 0 show 1 --db raw.db --json
json_holds 'first | .known == "rauw-struct-not-zero" and .reduced'

# A reduction that is cut short leaves the finding's identity whole.
run 0 fuzz --llvm 22 --corpus "$ROOT/corpus/defects/link-min-flag-absent.case" --db cut.db --jobs 1 --time 0.1s
run 0 reduce 1 --db cut.db --time 0.000001
stdout_has '^; signature: link-min-flag-absent$'
stdout_has '^; ingredients: .'

# Schema version 1 stored no symptom, and had an oracle that is gone. All commands agree that such a
# case still fails as it did, and that one which fails at another step does not.
as_version_1() {
  cp known.db version-1.db
  sqlite3 version-1.db "UPDATE findings SET signature = 'contract/old', known = '' WHERE id = 1;
    UPDATE cases SET symptom = '', ingredients = '', oracle = 'contract', step_index = step_index + $1"
}
as_version_1 1
run 1 replay 1 --db version-1.db
run 0 reduce 1 --db version-1.db
stderr_has 'another defect'
run 0 upgrade --db version-1.db
stdout_has '^finding 1: no finding here'
for command in 'reduce 1' upgrade; do
  as_version_1 0
  run 0 replay 1 --db version-1.db
  # shellcheck disable=SC2086
  run 0 $command --db version-1.db
  run 0 show 1 --db version-1.db --json
  json_holds 'first.known == "rauw-struct-not-zero"'
done

# A regression may only look like a known defect, so it takes a stock build to give it that name.
prefix=$("$IRSHAKE" targets --json | jq -r 'select(.name == "22").prefix')
run 0 fuzz --llvm "$prefix" --corpus first --no-bundled --db patch.db --jobs 1 --seed 1 --time 0.1s
sqlite3 patch.db "INSERT INTO changes VALUES (1, 'regression', 1, 1, 0)"
run 0 upgrade --llvm "$prefix" --db patch.db
run 0 reduce 1 --llvm "$prefix" --db patch.db
run 0 show 1 --db patch.db --json
json_holds 'first.known == null'
run 0 export 1 --as markdown --llvm "$prefix" --db patch.db
stdout_has "^On LLVM 22.* \($prefix\)"
run 0 reduce 1 --llvm 22 --db patch.db
stdout_has '^; signature: rauw-struct-not-zero$'

# The bundled corpus is read only for a finding. A copy of the executable has none, and says so.
cp "$IRSHAKE" alone
printf ';--- steps\nnew a\n' >passing.case
IRSHAKE=./alone run 0 replay passing.case --llvm 22
stderr_lacks 'bundled corpus'
IRSHAKE=./alone run 1 replay mine.case --llvm 22
stderr_has 'bundled corpus'

# An old signature is replaced, and all else in the file stays, line ends included.
{ printf '\xef\xbb\xbf; a remark\n\t;signature : contract/old\n; fails: 22\n\n' && cat mine.case; } |
  sed 's/$/\r/' >old.case
cp old.case before
run 1 replay old.case --llvm 22
run 0 upgrade old.case --llvm 22
stdout_has '^old.case: rauw-struct-not-zero$'
run 0 replay old.case --llvm 22
[[ $(grep -cv $'\r$' old.case) == 0 ]] || fail "a line has lost its CR"
fields='signature|symptom|ingredients'
cmp <(grep -vE "$fields" before) <(grep -vE "$fields" old.case) || fail "more than the header has changed"
cp old.case upgraded
run 0 upgrade old.case --llvm 22
cmp old.case upgraded || fail "a second upgrade has changed the file"

# A signature from before a defect joined the corpus still holds.
{ echo "; signature: ${own//\"/}" && echo '; fails: 22' && cat mine.case; } >pinned.case
run 0 replay pinned.case --llvm 22

# Variants of a case that cannot run would test nothing.
printf ';--- a.ll\nnot IR\n;--- steps\nload a\n' >invalid.case
run 2 fuzz --llvm 22 --around invalid.case --db unmade.db
stderr_has 'invalid.case:2: nothing to vary'
