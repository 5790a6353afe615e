#!/usr/bin/env bash
# Expectations, order, bad input and reports of `replay`.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

# with_header HEADER: a case that fails on 14 and passes on 22.
with_header() {
  printf '%b' "$1"
  sed -n '/^;--- /,$p' "$ROOT/corpus/defects/link-poison-becomes-undef.case"
}

with_header '; fails: 14\n; passes: 22\n' >right.case
run 0 replay right.case --llvm 14 --llvm 22 --llvm 14 --json
json_holds 'map([.case, .llvm, .verdict, .status]) ==
  [["right.case", "14", "finding", "XFAIL"], ["right.case", "22", "pass", "PASS"]]'
json_holds '.[0].oracle != null and .[1].signature == null'
signature=$(jq -r '.signature // empty' "$OUT")
run 0 replay right.case --llvm 14
stdout_has '^    right.case:[0-9]+: link '

with_header '; fails: 22\n; passes: 14\n' >wrong.case
run 1 replay wrong.case --llvm 14 --llvm 22
stdout_has '^FAIL: wrong.case \(14\) finding: .*\(expected: pass\)'
stdout_has '^XPASS: wrong.case \(22\)'
with_header '' >silent.case
run 1 replay silent.case --llvm 14
run 0 replay silent.case --llvm 22
with_header '; passes: 22\n' >unlisted.case
run 0 replay unlisted.case --llvm 14
stdout_has '^UNLISTED: '
with_header "; fails: 14\n; signature: $signature\n" >same.case
run 0 replay same.case --llvm 14
with_header '; fails: 14\n; signature: another defect\n' >other.case
run 1 replay other.case --llvm 14
stdout_has 'expected: another defect'

printf ';--- a.ll\nnot IR\n;--- steps\nload a\n' >invalid.case
run 1 replay invalid.case --llvm 14 --llvm 22
printf ';--- a.ll\n@g = global ptr null\n;--- steps\nload a\n' >opaque.case
run 0 replay opaque.case --llvm 14 --llvm 22
stdout_has '^UNSUPPORTED: opaque.case \(14\)'

printf '; misuse: 22\n;--- a.ll\n@g = global i8 0\n@h = global i8* @g\n;--- steps\nload a\nerase a:@g\n' \
  >misuse.case
run 0 replay misuse.case right.case
stdout_has '^    misuse.case:7: erase a:@g'

# Bad input does not stop the others.
printf ';--- steps\nfrobnicate\n' >syntax.case
printf ';--- steps\nnew a\nerase a:@nothing\n' >name.case
mkdir empty
run 2 replay syntax.case name.case absent.case empty right.case
stderr_has 'syntax.case:2: '
stderr_has 'name.case:3: '
stderr_has 'absent.case: No such file'
stderr_has 'empty: no .case file'
stdout_has '^PASS: right.case'
run 2 replay
run 2 replay 7
[[ ! -e irshake.db ]] || fail "replay made a database"

# More cases than the window holds, in the same order for any number of workers.
mkdir -p many/{a,b}
ln -s .. many/a/loop
for number in {100..199}; do tee "many/a/$number.case" >"many/b/$number.case" <right.case; done
run 0 replay many --llvm 22 --llvm 14 --jobs 1 --json
json_holds 'length == 400 and (map(.case) | . == sort)'
cp "$OUT" serial
run 0 replay many --llvm 22 --llvm 14 --jobs 3 --json
cmp serial "$OUT" || fail "the output depends on --jobs"

odd=$'<a href="x">&\'\x01\xff\n.case'
cp wrong.case "$odd"
run 1 replay "$odd" --json
json_holds 'length == 1 and (.[0].case | startswith("<a href=\"x\">&"))'
run 2 replay "$odd" right.case unlisted.case syntax.case --llvm 14 --junit report.xml
totals=$(xmllint --xpath 'concat(//@tests, //@failures, //@errors, //@skipped, count(//testcase))' report.xml)
[[ $totals == 41114 ]] || fail "the JUnit totals are $totals"
run 0 replay right.case --junit report.xml
run 2 replay --junit wrong.case right.case
stderr_has 'will not overwrite'
cmp wrong.case "$odd" || fail "--junit overwrote a case"
run 2 replay right.case --junit /dev/full

# A constant may name only what the module has.
printf ';--- a.ll\n@g = global i8 0\n;--- steps\nload a\nrauw a:@g a:"i8* bitcast (i32* @absent to i8*)"\n' >absent.case
run 2 replay absent.case --llvm 14 --llvm 22
stderr_has 'absent.case:5: .*no such global'

# A copy in the same context shares its ODR types, and with them the original's globals.
cat >odr.case <<'END'
;--- a.ll
@g = global i8 0
!types = !{!0}
!0 = !DICompositeType(tag: DW_TAG_structure_type, templateParams: !{!1}, identifier: "T")
!1 = !DITemplateValueParameter(value: i8* @g)
;--- steps
odr-types
load a
round-trip a b
END
run 1 replay odr.case --llvm 14 --llvm 22 --json
json_holds 'length == 2 and all(.verdict == "skipped" and (.rule | contains("ODR type")))'
