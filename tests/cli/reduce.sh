#!/usr/bin/env bash
# `reduce` on a crash among things that have nothing to do with it.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

{
  printf '; fails: 13-22\n; observed: something\n;--- other.ll\n@other = global i8 1\n;--- a.ll\n'
  for ((i = 0; i < 50; i++)); do
    printf 'define i8 @pad%d(i8) {\n  %%2 = add i8 %%0, 1\n  ret i8 %%2\n}\n' $i
  done
  sed -n '/^define/,/^!0/p' "$ROOT/corpus/defects/link-md-blockaddress-crash.case"
  printf ';--- steps\nload other\nload a\nclone-function a:@pad3 @copy\nlink other a\ndrop other\n'
} >big.case
cp big.case untouched.case

run 0 reduce big.case --llvm 22
stderr_has '^Reduced 209 lines of IR and 5 steps to [0-9] lines of IR and [123] steps'
stdout_has '^; signature: .'
stdout_has 'blockaddress'
stdout_lacks 'pad|@other|fails:|observed:'
cmp big.case untouched.case

run 0 reduce big.case --llvm 22 -o small.case --json
json_holds '.[0] | .finished and .lines < 10 and .steps <= 3 and (.text | contains("blockaddress"))'
signature=$(jq .signature "$OUT")
for case in big.case small.case; do
  "$IRSHAKE" replay $case --llvm 22 --json >"$OUT" 2>"$ERR" || true
  json_holds ".[0].signature == $signature"
done

run 0 reduce big.case --llvm 22 --time 0.000001 --json
stderr_has '^Stopped early'
json_holds '.[0] | (.finished | not) and .signature == "link/fatal/Mapper::mapBlockAddress"'

run 2 reduce "$ROOT/corpus/intended/rauw-folds-constants.case" --llvm 22 -o small.case
stderr_has 'nothing to reduce: the case passes on LLVM 22'
grep -q blockaddress small.case
run 2 reduce "$ROOT/corpus/misuse/rauw-with-own-alias.case" --llvm 22
stderr_has "nothing to reduce: .*'misuse'"
run 2 reduce big.case -o missing/small.case
stderr_has 'missing/small.case: No such file'
run 2 reduce big.case -o .
run 2 reduce big.case --db small.case -o small.case
stderr_has 'this is the database'
run 2 reduce big.case --time soon
run 2 reduce 7

# A part that no step loads goes, even if nothing else can.
{ cat "$ROOT/corpus/defects/link-captures-temporary-name.case" && echo ';--- unused.ll'; } >spare.case
run 0 reduce spare.case --llvm 22
stdout_lacks unused

# A constant that a step reaches through an instruction moves into a variable, and the step follows.
cat >carried.case <<'END'
;--- a.ll
define void @f() {
  %v = icmp eq ptr getelementptr (i8, ptr getelementptr (i8, ptr @f, i8 1), i8 1), null
  ret void
}
;--- steps
load a
rauw a:@f:%v/0/0 a:@f
END
run 0 reduce carried.case --llvm 22
stdout_has '^; ingredients: getelementptr$'
