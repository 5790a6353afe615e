#!/usr/bin/env bash
# reduce.sh [IRSHAKE]: times `irshake reduce` against llvm-reduce on LLVM 22.
#
# Each case in bench/reduce/ crashes the linker. Its a.ll is buried in the middle of what clang
# makes of some of this project's sources. llvm-reduce gets that module, and a test that llvm-link
# crashes and prints the `frame` in the header; any other module is minimal already.
# Sizes are lines of IR without blank lines and comments, over all modules.
# Exits with 1 unless irshake is at least 10 times faster on each, with a result no larger.
set -euo pipefail
export LC_ALL=C
root=$(realpath "$(dirname "$0")/..")
irshake=$(realpath "${1:-$root/build/irshake}")
release=22
tools=$(llvm-config-$release --bindir)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
# Core dumps and symbolized stacks would slow llvm-reduce's test down for nothing.
ulimit -c 0
export LLVM_DISABLE_SYMBOLIZATION=1

count_lines() { cat "$@" | grep -cvE '^\s*(;|$)'; }

# part NAME CASE
part() { awk -v marker=";--- $1.ll" '/^;--- / { inside = $0 == marker; next } inside' "$2"; }

seconds_since() { awk -v start="$1" -v end="$EPOCHREALTIME" 'BEGIN { print end - start }'; }

read -ra glib_flags < <(pkg-config --cflags glib-2.0)
for source in core/case.c core/step.c triage/reduce/edit.c triage/reduce/steps.c; do
  clang-22 -std=c23 -c -emit-llvm -D_GNU_SOURCE -I"$root" "${glib_flags[@]}" "$root/$source"
done
"$tools/llvm-link" -S ./*.bc -o filler.ll 2>/dev/null
middle=$(grep -n '^define' filler.ll | awk -F: '{ at[NR] = $1 } END { print at[int(NR / 2)] }')
if (($(count_lines filler.ll) < 5000)); then
  echo "reduce.sh: the filler has fewer than 5,000 lines" >&2
  exit 2
fi

cat >crashes.sh <<'END'
#!/bin/sh
# LLVM_LINK BEFORE AFTER FRAME MODULE; BEFORE or AFTER may be empty.
timeout -s KILL 1 "$1" -o /dev/null ${2:+"$2"} "$5" ${3:+"$3"} 2>&1 | grep -qF "$4"
END
chmod +x crashes.sh

# The first use of a target builds its adapter, which is not what is measured.
"$irshake" replay "$root/corpus/intended/rauw-folds-constants.case" --llvm $release >/dev/null

status=0
printf '%-32s %6s %10s %14s %6s %14s %18s\n' \
  case lines 'irshake s' 'llvm-reduce s' ratio 'irshake lines' 'llvm-reduce lines'
for case in "$root"/bench/reduce/*.case; do
  { head -n $((middle - 1)) filler.ll && part a "$case" && tail -n +"$middle" filler.ll; } >a.ll
  part b "$case" >b.ll
  { echo ';--- a.ll' && cat a.ll && sed -nE '/^;--- (b\.ll|steps)$/,$p' "$case"; } >buried.case
  before='' after=''
  case $(sed -n 's/^load //p' "$case" | tr -d '\n') in
  ba) before=$scratch/b.ll ;;
  ab) after=$scratch/b.ll ;;
  esac

  start=$EPOCHREALTIME
  "$irshake" reduce buried.case --llvm $release -o ours.case 2>log || { cat log >&2 && exit 2; }
  our_seconds=$(seconds_since "$start")
  our_lines=$(sed '/^;--- steps$/,$d' ours.case | count_lines)

  start=$EPOCHREALTIME
  # With use-list orders, llvm-reduce writes a blockaddress in a way that does not parse.
  "$tools/llvm-reduce" a.ll -o theirs.ll --preserve-ll-uselistorder=false \
    --test ./crashes.sh --test-arg "$tools/llvm-link" \
    --test-arg "$before" --test-arg "$after" --test-arg "$(sed -n 's/^; frame: //p' "$case")" \
    >log 2>&1 || { tail log >&2 && exit 2; }
  their_seconds=$(seconds_since "$start")
  their_lines=$(count_lines theirs.ll b.ll)

  ratio=$(awk -v ours="$our_seconds" -v theirs="$their_seconds" 'BEGIN { print theirs / ours }')
  printf '%-32s %6d %10.2f %14.2f %6.1f %14d %18d\n' "$(basename "$case" .case)" \
    "$(count_lines a.ll b.ll)" "$our_seconds" "$their_seconds" "$ratio" "$our_lines" "$their_lines"
  ((${ratio%.*} >= 10 && our_lines <= their_lines)) || status=1
done
exit $status
