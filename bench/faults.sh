#!/usr/bin/env bash
# faults.sh --source DIR [--seed S] [--time 60] [--jobs N] [--build DIR | --irshake FILE] [NAME...]:
# how soon a campaign detects each fault of faults.txt, or each named one. DIR is LLVM 22's source.
#
# Each fault gets an overlay without assertions, and a campaign that starts from nothing. It is
# detected when the campaign stores a finding whose case fails on that overlay and does not fail on
# an overlay without the fault. The times are the campaign's, up to that finding: by the clock, and
# its CPU time until it has stopped. The name "none" runs a control, in which nothing should count.
# shellcheck source=bench/common.bash
source "$(dirname "$(readlink -f "$0")")/common.bash"

source='' seconds=60 options=(--seed 1) names=()
while (($#)); do
  [[ $1 == -* ]] || { names+=("$1") && shift && continue; }
  (($# > 1)) || usage
  case $1 in
  --source) source=$(realpath "$2") ;;
  --seed | --jobs) options+=("$1" "$2") ;;
  --time) seconds=${2%s} ;;
  --build) build=$2 ;;
  --irshake) irshake=$(realpath "$2") ;;
  *) usage ;;
  esac
  shift 2
done
[[ -d $source/llvm ]] && source=$source/llvm
[[ -d $source/lib ]] || usage
if [[ ${irshake-} ]]; then
  scratch=$(mktemp -d)
  cd "$scratch"
else
  prepare 22
fi
campaign=''
trap 'kill $campaign 2>/dev/null || true; rm -rf "$scratch"' EXIT
export IRSHAKE_CONFIG=$scratch/config

mkdir faulty
(cd "$source" && cp -r --parents lib/IR lib/Linker lib/Transforms/Utils "$scratch/faulty")
quietly "$irshake" targets add sound --llvm 22 --source "$source"
quietly "$irshake" targets add faulty --llvm 22 --source faulty

# inject PATH FUNCTION PATTERN REPLACEMENT
inject() {
  local text rest
  text=$(<"$source/$1")
  [[ $text == *"$2"*"$3"* ]] || { echo "faults.sh: $1 has no '$3' in $2" >&2 && exit 2; }
  text=${text/"$2"/$'\1'}
  rest=${text#*$'\1'}
  printf '%s\n' "${text%%$'\1'*}$2${rest/"$3"/"$4"}" >"faulty/$1"
}

# detection_by FINDING: prints it with its verdict if it fails on the faulty overlay alone, else null.
detection_by() {
  [[ $1 =~ \"id\":([0-9]+) ]] || { echo null && return; }
  { "$irshake" replay "${BASH_REMATCH[1]}" --llvm sound --llvm faulty --jobs 1 --json || true; } |
    jq -sc --argjson finding "$1" 'map(select(.verdict == "finding"))
      | if map(.llvm) == ["faulty"] then $finding + .[0] else null end'
}

# measure NAME FILE: runs a campaign on the faulty overlay, and prints a row.
measure() {
  local event detection=null last=null
  quietly "$irshake" targets build faulty
  rm -f irshake.db* events
  mkfifo events
  "$irshake" fuzz --llvm faulty --json --time "${seconds}s" "${options[@]}" >events &
  campaign=$!
  while read -r event; do
    last=$event
    [[ $detection == null ]] || continue
    detection=$(detection_by "$event")
    [[ $detection == null ]] || kill -INT $campaign 2>/dev/null || true
  done <events
  wait $campaign
  campaign=''
  # A case may meet one of LLVM's own defects too, until it has been reduced.
  while [[ $detection == null ]] && read -r event; do
    detection=$(detection_by "$event")
  done < <("$irshake" findings --json | jq -sc 'sort_by(.first_seen_s)[]')
  jq -nc --arg name "$1" --arg file "$2" --argjson found "$detection" --argjson last "$last" \
    '{$name, $file, wall: $found.first_seen_s, cpu: $last.cpu_seconds} + ($found | {oracle, signature})' |
    tee -a rows.json |
    jq -r 'def tenths: if . then . * 10 | round / 10 else "missed" end;
      [.name, .file, (.wall | tenths), (.cpu | tenths), .oracle // "", .signature // ""] | @tsv' |
    row
}

row() {
  awk -F '\t' '{ printf "%-28s %-14s %7s %6s  %-11s %s\n", $1, $2, $3, $4, $5, $6 }'
}

printf 'Fault\tFile\tWall s\tCPU s\tOracle\tSignature\n' | row
[[ " ${names[*]} " != *" none "* ]] || { measure none - && rm rows.json; }
while IFS=$'\t' read -r -u 3 name file function pattern replacement; do
  ((${#names[@]} == 0)) || [[ " ${names[*]} " == *" $name "* ]] || continue
  path=$(cd faulty && find lib -name "$file.cpp")
  inject "$path" "$function" "$pattern" "$replacement"
  measure "$name" "$file"
  cp "$source/$path" "faulty/$path"
done 3< <(sed -E '/^(#|$)/d; s/ :: /\t/g' "$root/bench/faults.txt")

[[ ! -f rows.json ]] || jq -sr --argjson seconds "$seconds" '
  map(select(.wall)) as $found | ($found | map(.wall) | sort) as $times
  | "\($found | length) of \(length) detected within \($seconds) s, " +
    "\($found | map(select(.oracle | IN("crash", "hang") | not)) | length) of them without a crash or a hang; " +
    "the median after \(($times[($times | length) / 2 | floor] // 0) * 10 | round / 10) s."' rows.json
