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
run 2 bisect defect.case --llvm 99
printf ';--- steps\nnew a\nerase a:@nothing\n' >name.case
run 2 bisect name.case --llvm 14 --llvm 22
stderr_has 'name.case:3: '
