#!/usr/bin/env bash
# review.sh --source DIR KIND [--time 60] [--seed 1] [--runs 1] [--jobs N] [--passes LIST]
#           [--build DIR | --irshake FILE] [NAME...]
# How irshake judges the patches of one kind, or the named ones. DIR is LLVM 22's source, and is
# left as it is. Each run starts from an empty database, with the next seed.
#
#   faults      Does review report a regression, and after how many seconds of fuzzing?
#   harmless    Does review --nfc report no change?
#   cures       Does review report the defect as fixed, and no regression? Do the corpus cases of
#               that defect pass, and do all others keep their verdicts?
#   all-cures   With all cures applied at once, which cured defects does a campaign still find?
#   half-cures  Does a campaign find the variant that the patch misses?
# shellcheck source=bench/common.bash
source "$(dirname "$(readlink -f "$0")")/common.bash"

source='' seconds=60 first_seed=1 runs=1 options=() words=()
while (($#)); do
  [[ $1 == -* ]] || { words+=("$1") && shift && continue; }
  (($# > 1)) || usage
  case $1 in
  --source) source=$(realpath "$2") ;;
  --time) seconds=${2%s} ;;
  --seed) first_seed=$2 ;;
  --runs) runs=$2 ;;
  --jobs | --passes) options+=("$1" "$2") ;;
  --build) build=$2 ;;
  --irshake) irshake=$(realpath "$2") ;;
  *) usage ;;
  esac
  shift 2
done
kind=${words[0]-} names=("${words[@]:1}")
list=$root/bench/${kind#all-}.txt
[[ -d $source/llvm/lib && $kind =~ ^(faults|harmless|(all-|half-)?cures)$ ]] || usage
[[ $seconds$first_seed$runs =~ ^[0-9]+$ ]] || usage
((${#names[@]})) || mapfile -t names < <(patch_names "$list")

if [[ ${irshake-} ]]; then enter_scratch; else prepare 22; fi
export IRSHAKE_CONFIG=$scratch/config
tree=$scratch/llvm-project
mkdir "$tree"
(cd "$source" && cp -r --parents cmake llvm/{CMakeLists.txt,include,lib} "$tree")
git -C "$tree" init -q
git -C "$tree" -c core.compression=0 add .
git -C "$tree" -c user.name=bench -c user.email= -c gc.auto=0 commit -qm Baseline

# run OUTPUT ARGUMENT...: runs irshake, sets $status to 0 or 1, and ends the benchmark on an error.
run() {
  status=0
  "$irshake" "${@:2}" --json >"$1" 2>errors || status=$?
  ((status <= 1)) || { cat errors >&2 && exit 2; }
}

# campaign COMMAND...: runs review or fuzz from an empty database.
campaign() {
  rm -f irshake.db*
  run events.json "$@" --db irshake.db --time "${seconds}s" --seed "$seed" "${options[@]}"
}

# row NAME FILE FILTER [JQ OPTION...]: records and prints the row that the filter makes of the
# file's lines. A row says whether irshake was `right`, after how many `seconds`, and has a `note`.
row() {
  jq -sc --arg name "$1" --argjson seed "$seed" --argjson status "$status" "${@:4}" \
    "def changes(\$change): map(select(.id and .change == \$change)) | sort_by(.first_seen_s);
     def names: map(.known // .signature) | unique | join(\" \");
     {\$name, \$seed} + ($3)" "$2" | tee -a rows.json |
    jq -r '[.name, .seed, if .right then "yes" else "NO" end,
            (.seconds | if . then . * 10 | round / 10 else "-" end), .note] | @tsv' | columns
}

columns() {
  awk -F '\t' '{ printf "%-42s %4s %5s %7s  %s\n", $1, $2, $3, $4, $5 }'
}

# replay_corpus TARGET: prints an object that gives each corpus case's defect and verdict.
replay_corpus() {
  local file defect
  run replay.json replay "$root/corpus" --llvm "$1"
  jq -r 'select(.case) | .case' replay.json | while read -r file; do
    defect=$(sed -n 's/^; defect: *//p' "$file")
    printf '%s\t%s\n' "$file" "${defect:-$(basename "$file" .case)}"
  done | jq -Rn --slurpfile results replay.json '
    INDEX($results[] | select(.case); .case) as $result | [inputs | split("\t")]
    | map({key: .[0], value: {defect: .[1], verdict: $result[.[0]].verdict}}) | from_entries'
}

# The filters below are jq's, and so are their variables.
# shellcheck disable=SC2016
measure() {
  case $kind in
  faults)
    campaign review "$tree" --llvm 22 --fail-fast
    row "$1" events.json 'changes("regression")[0] as $first
      | {right: ($status == 1), seconds: $first.first_seen_s, note: $first.signature}'
    ;;
  harmless)
    campaign review "$tree" --llvm 22 --nfc --fail-fast
    row "$1" events.json '{right: ($status == 0), note: map(select(.id and .change)) | names}'
    ;;
  cures)
    replay_corpus "$tree" >after.json
    campaign review "$tree" --llvm 22
    row "$1" events.json '(changes("fixed") | map(select(.known == $name))[0]) as $fixed
      | [$before[0] | to_entries[] | .value + {after: $after[0][.key].verdict}] as $cases
      | ($cases | map(select(.defect == $name and .verdict == "finding"))) as $own
      | [if $fixed then empty else "not reported as fixed" end,
         if $status == 1 then "regression: \(changes("regression") | names)" else empty end,
         if $own != [] and all($own[]; .after == "pass") then empty else "its cases do not pass" end,
         ($cases[] | select(.defect != $name and .after != .verdict) | "changes \(.defect)")]
      | {right: (. == []), seconds: $fixed.first_seen_s, note: join("; ")}' \
      --slurpfile before before.json --slurpfile after after.json
    ;;
  *)
    campaign fuzz --llvm "$tree"
    # A defect whose corpus cases are cured names nothing here, so the release names each finding.
    rm -rf found && mkdir found
    sqlite3 irshake.db "SELECT writefile('found/' || id || '.case', text) FROM cases" >/dev/null
    run findings.json replay found --llvm 22
    for name; do
      row "$name" findings.json 'map(select(.known == $name)) as $found
        | {right: (($found != []) == ($kind == "half-cures")), note: ($found | map(.symptom) | unique | join(" "))}' \
        --arg kind "$kind"
    done
    ;;
  esac
}

# try NAME...: applies these patches together, and measures each run.
try() {
  local name
  for name; do apply_patch "$list" "$name" "$tree"; done
  for ((seed = first_seed; seed < first_seed + runs; seed++)); do measure "$@"; done
  git -C "$tree" checkout -q .
}

[[ $kind != cures ]] || replay_corpus 22 >before.json
printf 'Patch\tSeed\tRight\tSeconds\tNote\n' | columns
if [[ $kind == all-cures ]]; then
  try "${names[@]}"
else
  for patch in "${names[@]}"; do try "$patch"; done
fi

declare -A outcome=(
  [faults]='reported a regression'
  [harmless]='reported no change'
  [cures]='reported the fix and no regression, and changed the corpus cases of that defect alone'
  [all-cures]='did not show the cured defect'
  [half-cures]='found the missed variant'
)
jq -sr --arg outcome "${outcome[$kind]}" --arg seconds "$seconds" '
  map(select(.right)) as $right | ($right | map(.seconds | numbers) | sort) as $times
  | "\($right | length) of \(length) (\(($right | length) / length * 1000 | floor / 10)%) \($outcome), in runs of up to \($seconds) s.",
    ($times[($times | length) / 2 | floor] | numbers | "Their median is \(. * 10 | round / 10) s of fuzzing.")' rows.json
