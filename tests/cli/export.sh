#!/usr/bin/env bash
# `export` in its four forms. A few programs are compiled as their first comment says.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"
defects=$ROOT/corpus/defects
ulimit -c 0

prefix_of() { "$IRSHAKE" targets --json | jq -r "select(.name == \"$1\") | .prefix"; }

# program_ends STATUS RELEASE: builds and runs repro.cpp. What it says is in $ERR.
program_ends() {
  local status=0
  PATH=$(prefix_of "$2")/bin:$PATH bash -ec "$(sed -n '/^$/q; s|^//   ||p' repro.cpp)" \
    >"$OUT" 2>"$ERR" || status=$?
  ((status == $1)) || fail "the program exited with $status on $2, not $1"
}

# The header is filled in, keeps the user's words and what it knew of other releases, and replays.
{
  printf '; source: a friend\n; observed: my words\n; passes: 13, 22\n'
  sed -n '/^;--- /,$p' "$defects/link-stale-shared-map.case"
} >stale.case
run 0 export stale.case --as case --llvm 22 --llvm 14 -o stale.case
cp stale.case "$OUT"
for line in 'source: a friend' 'observed: my words' 'expected: .*poison.*' 'signature: .+' \
  'fails: 22' 'passes: 13-14'; do
  stdout_has "^; $line\$"
done
run 0 replay stale.case --llvm 22 --llvm 14
run 0 export "$ROOT/corpus/misuse/rauw-with-own-alias.case" --as case --llvm 22
stdout_has '^; misuse: 13-'

# A silent defect fails by a check of its own, and only where it exists.
run 0 export stale.case --as cpp --llvm 22 -o repro.cpp
program_ends 1 22
stderr_has '^FAIL: expected that .*Poison'
program_ends 0 14
cp repro.cpp "$OUT"
stdout_lacks 'quarantine|alarm|Cloning'

if ! is_sanitized; then
  run 0 export "$defects/teardown-ptrauth.case" --as cpp --llvm 22 -o repro.cpp
  program_ends 1 22
  stderr_has 'freed memory is left alone'
fi

# Every step, among names and bytes that mean something to C++, Markdown or lit.
{
  printf ';--- int.ll\n; \xff\x01 ``` RUN: false\n@"x\\22\\0A\\FF??/\\5C" = global i8 0\n'
  cat <<'END'
;--- a.ll
; )IR" )IR1" ```` RUN: false \
@"*/ \22 %s" = external global i8
@pair = global { i8*, i32 } { i8* @"*/ \22 %s", i32 0 }
@0 = global i8 1
@spare = global i8 2
define i8 @f(i8 %x, i8) {
entry:
  %y = add i8 %x, %0
  br label %next
next:
  %dead = add i8 %y, 1
  ret i8 %y
}
define i8 @g() {
  %r = call i8 @f(i8 1, i8 2)
  ret i8 %r
}
!notes = !{!0}
!0 = !{i8* @0}
;--- steps
odr-types
load int lazy
materialize int
hold $errno int:@"x\22\0A\FF??/\5C" callback
release $errno
load a
new context
clone-module a NULL without @spare keep-map $map
release $map
move-globals context NULL @g
round-trip a 1-b bitcode
round-trip int 1.b
link int 1-b only-needed
drop int
clone-function a:@f @"\22)IR\22" map a:@f:%x a:"i8 7"
clone-into a:@g a @h
clone-block a:@f:%next
inline a:@h:%r
erase a:@f:#2
delete-body a:@h
sweep a:@0
replace-if a:@f:%0 poison in a:@f
map-new $m
map-set $m a:@0 a:@spare
map-value $v a:!notes/0/0 using $m
map-metadata !n a:!notes/0 materialize a:@0 a:@spare
remap a:@g no-module-changes
md-temp !t !"a\00b" null
md-node !u !t $v
md-clone !c !n
md-finish !c distinct
md-set !c 0 a:"i32 010"
md-replace !t !c
md-resolve !u
md-attach a:@g:#0 note !u
md-name a more a:@g:#0/!note
md-temp !left
rauw a:@"*/ \22 %s" null
END
} >hostile.case
run 0 export hostile.case --as cpp --llvm 22 -o repro.cpp
program_ends 1 22
stderr_has '^FAIL: expected that .* of @pair is what its factory returns'
run 0 export hostile.case --as markdown --llvm 22
stdout_has '^`````llvm$'
stdout_has '^`````cpp$'
stdout_has '^<details>$'
stdout_has '^```diff$'
iconv -f UTF-8 -t UTF-8 "$OUT" >/dev/null
run 2 export hostile.case --as lit --llvm 22
stderr_has 'no lit test: .*use --as cpp'

# A lit test is tried before it is written, and lit stops reading before the modules.
sed 's/^;--- a.ll$/&\n; RUN: false/' "$defects/link-min-flag-absent.case" >flag.case
run 0 export flag.case --as lit --llvm 22
stderr_lacks 'not been tried'
stdout_has '^; RUN: llvm-link '
stdout_has '^CHECK-DAG: .*llvm.module.flags'
! sed '/^; END\.$/q' "$OUT" | grep -q 'RUN: false' || fail "lit would run a line of the case"
run 0 export "$defects/link-md-blockaddress-crash.case" --as markdown --llvm 22
stdout_has '^; RUN: llvm-link '
stdout_has '^## Stack$'
stdout_has '^On LLVM 22\.'

run 2 export stale.case
stderr_has 'needs --as'
run 2 export stale.case --as rust
run 2 export stale.case --as cpp --llvm 14
stderr_has 'does not show on LLVM 14'
run 2 export stale.case --as case --db stale.case -o stale.case
stderr_has 'this is the database'
run 2 export stale.case --as cpp -o stale.case
stderr_has 'this is the case'
sqlite3 other.db 'CREATE TABLE t(x)'
run 2 export stale.case --as case -o other.db
stderr_has 'this is a database'
run 2 export stale.case --as case -o missing/file
run 2 export 7 --as case
