#!/usr/bin/env bash
# A case or a database from somebody else runs no code and writes no file.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

marker=$PWD/ran
nothing_ran() { [[ ! -e $marker ]] || fail "the input has run code or written a file"; }
c++ -shared -fPIC -x c++ -o theirs.so - <<END
#include <cstdio>
static FILE *marker = std::fopen("$marker", "w");
END

# with_step STEP: a case that fails on 22 as it links, before it comes to the step.
with_step() {
  sed -n '/^;--- /,$p' "$ROOT/corpus/defects/link-min-flag-absent.case"
  printf '%s\n' "$1"
}
mkdir corpus
with_step "passes a globaldce plugin $PWD/theirs.so" >corpus/plugin.case
for form in lit markdown cpp; do
  run 0 export corpus/plugin.case --as $form --llvm 22
  stdout_lacks theirs.so
done
# No tool can stop at the step that fails here, so the lit test is planned from all the steps.
{
  sed -n '/^;--- /,/^load a/p' "$ROOT/corpus/defects/print-struct-in-attachment.case"
  printf 'round-trip a b bitcode\nround-trip b c\npasses a globaldce plugin %s\n' "$PWD/theirs.so"
} >early.case
run 0 export early.case --as markdown --llvm 22
nothing_ran

run 0 fuzz --llvm 22 --corpus corpus --time 1s --jobs 1 --no-reduce --db shard.db
run 0 merge shard.db
id=$(sqlite3 irshake.db "SELECT finding FROM cases WHERE text LIKE '%theirs.so%'")
run 0 replay "$id"
run 0 export "$id" --as markdown
run 1 bisect "$id" --llvm 22
run 0 reduce "$id"
nothing_ran

# A stored target may be a path, or a bare word that names a folder here.
mkdir -p tree/bin
printf '#!/bin/sh\ntouch "%s"\n' "$marker" >tree/bin/llvm-config
chmod +x tree/bin/llvm-config
for name in "$PWD/tree" tree; do
  sqlite3 irshake.db "UPDATE targets SET name = '$name'"
  for command in replay reduce 'export --as case'; do
    # shellcheck disable=SC2086
    run 2 $command "$id"
    stderr_has 'name it, or another, with --llvm'
  done
  run 0 show "$id"
done
nothing_ran

# split-file would write this part of a module outside its folder.
{
  printf ';--- unused.ll\n#--- ../../../../../../../..%s\ntext\n' "$marker"
  with_step ''
} >parts.case
run 2 export parts.case --as lit --llvm 22
stderr_has 'split-file would take'
nothing_ran

# gcov's pass writes its notes where the module says.
cat >gcov.case <<END
;--- a.ll
define void @f() !dbg !3 {
  ret void, !dbg !5
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!llvm.gcov = !{!6}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 1, scope: !3)
!6 = !{!"$marker", !"$marker.gcda", !0}
;--- steps
load a
passes a insert-gcov-profiling
END
run 2 replay gcov.case --llvm 22
stderr_has 'gcov.case:17: .*no pass that touches files'
nothing_ran
