#!/usr/bin/env bash
# Each case of a defect is recognized as that defect and no other, by its symptom and ingredients
# alone. Every frame is named, although the process loads one adapter after another.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

skip_if_sanitized 'the verdicts differ without the guard'

# A copy is called DEFECT.N.case. Its added line keeps it from being looked up by its text.
mkdir copies
count=0
while read -r file; do
  defect=$(sed -n 's/^; defect: //p' "$file")
  [[ $defect ]] || fail "$file names no defect"
  count=$((count + 1))
  sed -E '/^; (defect|symptom|ingredients):/d; s/^;--- .*\.ll$/&\nsource_filename = "copy"/' \
    "$file" >"copies/$defect.$count.case"
done < <(find "$ROOT"/corpus/{defects,passes,variants} "$ROOT/tests/cases/identity" -name '*.case')

run 0 replay copies --llvm 22 --jobs 1 --json
json_holds 'map(select(.status == "XFAIL")) | length > 150'
stdout_lacks '"symptom":"[^"]*\?'
misnamed=$(jq -r 'select(.status == "XFAIL" and .known != (.case | split("/")[-1] | split(".")[0]))
  | "\(.case): \(.signature)"' "$OUT")
[[ -z $misnamed ]] || fail "not recognized: $misnamed"
