#!/usr/bin/env bash
# A case of very many modules takes time in proportion, and its faults are still found at their step.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

modules() {
  seq "$1" | sed 's/.*/;--- m&.ll\n@g& = global i32 &\ndefine ptr @f&() {\n  ret ptr @g&\n}/'
}
loads() { seq "$1" | sed 's/.*/load m&/'; }
links() { seq 2 "$1" | sed 's/.*/link m1 m&/'; }

# Defects of the linker show at the same step among many modules as they do alone.
defects=("$ROOT"/corpus/defects/link-app*.case)
for defect in "${defects[@]}"; do
  { sed '/^;--- steps/,$d' "$defect" && modules 70 && sed -n '/^;--- steps/,$p' "$defect" &&
    loads 70 && links 70; } >"${defect##*/}"
done
verdicts() { jq -c 'select(.verdict == "finding") | [(.case | sub(".*/"; "")), .step, .oracle]' "$OUT"; }
run 0 replay "${defects[@]}" --llvm 22 --json
verdicts >"$SCRATCH/alone"
[[ -s $SCRATCH/alone ]] || fail "no defect shows"
run 0 replay link-*.case --llvm 22 --json
verdicts | diff "$SCRATCH/alone" - || fail "the verdicts differ"

# A limit on CPU time holds on a loaded machine. With a look at every module after every step, the
# case needs several times as much as this allows, and without, a small part of it.
skip_if_sanitized 'ASan needs more time'
{ modules 1000 && echo ';--- steps' && loads 1000 && links 1000; } >many.case
ulimit -t 4
run 0 replay many.case --llvm 22
