#!/usr/bin/env bash
# `bisect` on a defect that 14 has and 22 has not.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

sed -n '/^;--- /,$p' "$ROOT/corpus/defects/link-poison-becomes-undef.case" >defect.case
run 0 bisect defect.case --llvm 22 --llvm 14
stdout_has '^It ended between 14 and 22\.$'
run 0 bisect defect.case --llvm 22 --llvm 14 --json
json_holds 'map(.result) == ["fails", "passes", null] and .[2].ended == [["14", "22"]]'

run 1 bisect defect.case --llvm 14
run 0 bisect defect.case --llvm 22
cat - defect.case <<<'; signature: another defect' >other.case
run 125 bisect other.case --llvm 14
stdout_has '^14 +other: '
printf ';--- a.ll\nnot IR\n;--- steps\nload a\n' >invalid.case
run 125 bisect invalid.case --llvm 22
mkdir unbuilt
run 125 bisect defect.case --llvm unbuilt
# git would take any lower status for "bad".
run 128 bisect defect.case --llvm 99
run 128 bisect defect.case --llvm ./mistyped
run 128 bisect mistyped.case --llvm 22
run 128 bisect defect.case --llvm 22 --load-pass-plugin mistyped.so
run 128 bisect defect.case --lvm 22
run 128 bisect defect.case --llvm
run 128 bisect
IRSHAKE_WORKER_MEMORY=much run 128 bisect defect.case --llvm 22
printf ';--- steps\nnew a\nerase a:@nothing\n' >name.case
run 128 bisect name.case --llvm 14 --llvm 22
stderr_has 'name.case:3: '

# A finding has a case for each target that showed it, and each target runs its own.
mkdir corpus
cp "$ROOT/corpus/defects/link-ifunc-dropped.case" corpus
run 0 fuzz --llvm 22 --corpus corpus --time 1s --jobs 1
sqlite3 irshake.db "
  INSERT INTO targets (id, name, version, release, assertions, build) VALUES (9, '14', '', 14, 0, '');
  CREATE TEMP TABLE copy AS SELECT * FROM cases WHERE finding = 1 LIMIT 1;
  UPDATE copy SET id = NULL, target = 9, text = ';--- steps' || char(10) || 'new only-for-14';
  ALTER TABLE copy DROP COLUMN rank;
  INSERT INTO cases SELECT * FROM copy"
run 0 show 1 --llvm 14
stdout_has only-for-14
run 0 show 1 --llvm 22
stdout_lacks only-for-14
run 0 bisect 1 --llvm 14 --llvm 22
run 0 show 1 --json
json_holds 'first.releases == {"14": "passes", "22": "fails"}'
