#!/usr/bin/env bash
# scale.sh [--llvm T] [--build DIR] [INSTRUCTIONS]: how a step's cost grows with the module.
#
# Each sequence of steps is replayed, with every check, on a module of that many instructions
# (200,000) and on one a tenth as large. The module has debug locations, and comes in two shapes:
# many functions of 100 instructions, and one function of many blocks. Times are CPU time.
# shellcheck source=bench/common.bash
source "$(dirname "$(readlink -f "$0")")/common.bash"

target=22 size=200000
while (($#)); do
  case $1 in
  --llvm) target=${2-} && shift ;;
  --build) build=${2-} && shift ;;
  [1-9]*[0-9]) size=$1 ;;
  *) usage ;;
  esac
  shift || usage
done
prepare "$target"

# module INSTRUCTIONS FUNCTIONS: blocks of ten, each with a global of its own and one that all share.
module() {
  awk -v blocks=$(($1 / 10 / $2)) -v functions="$2" 'BEGIN {
    print "@shared = global i32 0\n@spare = global i32 0"
    print "define internal i32 @leaf(i32 %x) {\n  ret i32 %x\n}"
    for (f = 0; f < functions; f++) {
      printf "define linkonce_odr i32 @f%d(i32 %%v0) !dbg !%d {\n  br label %%b0\n", f, 10 + f
      for (b = 0; b < blocks; b++) {
        at = sprintf(", !dbg !DILocation(line: %d, scope: !%d)", b + 1, 10 + f)
        printf "b%d:\n  %%s%d = load i32, i32* @shared%s\n", b, b, at
        printf "  %%t%d.0 = call i32 @leaf(i32 %%s%d)%s\n", b, b, at
        for (i = 1; i < 6; i++) printf "  %%t%d.%d = add i32 %%t%d.%d, %%v%d\n", b, i, b, i - 1, b
        printf "  %%v%d = xor i32 %%t%d.5, %d\n", b + 1, b, b
        printf "  store i32 %%v%d, i32* @g%d.%d%s\n  br label %%b%d\n", b + 1, f, b, at, b + 1
      }
      printf "b%d:\n  ret i32 %%v%d\n}\n", blocks, blocks
      for (b = 0; b < blocks; b++) printf "@g%d.%d = internal global i32 %d\n", f, b, b
      printf "!%d = distinct !DISubprogram(name: \"f%d\", type: !3, spFlags: DISPFlagDefinition, unit: !1)\n", 10 + f, f
    }
    print "!llvm.module.flags = !{!0}\n!llvm.dbg.cu = !{!1}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}"
    print "!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)"
    print "!2 = !DIFile(filename: \"a.c\", directory: \"\")\n!3 = !DISubroutineType(types: !{})"
  }'
}

# shellcheck disable=SC2016 # $m is a slot of the case
sequences=(
  'load: '
  'link: clone-module a b keep-map $m,link a b override'
  'rauw: rauw a:@shared a:@spare,erase a:@shared,rauw a:@f0:%v1 a:@f0:%s0,erase a:@f0:%v1'
  'clone: clone-function a:@f0 @copy,clone-block a:@f0:%b1 replace,delete-body a:@copy'
  'inline: inline a:@f0:%t0.0'
  'bitcode: round-trip a b bitcode,drop a'
)

# measure FILE STEPS: prints CPU-seconds and the peak in MiB. The worker is reaped, so both count it.
measure() {
  { echo ';--- a.ll' && cat "$1" && printf ';--- steps\nload a\n%s\n' "${2//,/$'\n'}"; } >scale.case
  env time -f '%U %S %M' -o cost "$irshake" replay scale.case --llvm "$target" >verdict ||
    { cat verdict >&2 && return 1; }
  awk '{ print $1 + $2, $3 / 1024 }' cost
}

printf '%-16s %-8s %10s %8s %10s %8s\n' shape steps seconds growth MiB growth
for shape in 'many functions' 'one function'; do
  for count in $((size / 10)) "$size"; do
    module "$count" "$([[ $shape == one* ]] && echo 1 || echo $((count / 100)))" >"$count.ll"
  done
  for sequence in "${sequences[@]}"; do
    small=$(measure $((size / 10)).ll "${sequence#*: }")
    large=$(measure "$size.ll" "${sequence#*: }")
    awk -v shape="$shape" -v name="${sequence%%:*}" \
      '{ printf "%-16s %-8s %10.2f %7.1fx %10.0f %7.1fx\n", shape, name, $3, $3 / $1, $4, $4 / $2 }' \
      <<<"$small $large"
  done
done
