#!/usr/bin/env bash
# rediscover.sh [--llvm T] [--seed S] [--time 10m] [--jobs N] [--until all|starting|N%]
# [--build DIR]: how soon a campaign that starts from nothing finds the defects of corpus/defects.
#
# A defect is found when the campaign stores it under its name. The campaign knows the corpus's
# symptoms and ingredients, and runs none of its cases. It stops once all are found, all the starting ones, or N%. Defects that
# irshake was the first to find are also counted apart, and one that is not found counts as the slowest
# in a median.
# shellcheck source=bench/common.bash
source "$(dirname "$(readlink -f "$0")")/common.bash"

target=22 until=all options=(--seed 1 --time 10m)
while (($#)); do
  (($# > 1)) || usage
  case $1 in
  --llvm) target=$2 ;;
  --seed | --time | --jobs) options+=("$1" "$2") ;;
  --until) until=$2 ;;
  --build) build=$2 ;;
  *) usage ;;
  esac
  shift 2
done
[[ $until == all || $until == starting || $until =~ ^[1-9][0-9]?%$ ]] || usage
[[ ! -d $target ]] || target=$(realpath "$target")
prepare "$target"

"$irshake" replay "$root/corpus/defects" --llvm "$target" --json >verdicts.json || (($? == 1))
jq -sc 'map(select(.verdict == "finding")) | unique_by(.signature)[]' verdicts.json >defects.json
[[ -s defects.json ]] || { echo "rediscover.sh: no defect of the corpus fails on $target" >&2 && exit 2; }
grep -liE '^; source:.*found by irshake' "$root"/corpus/defects/*.case >own || true

declare -A missing
while read -r signature; do missing[$signature]=1; done < <(
  jq --rawfile own own --arg until "$until" \
    'select($until != "starting" or (.case | IN($own | split("\n")[]) | not)).signature' defects.json
)
spared=0
[[ $until != *% ]] || spared=$((${#missing[@]} * (100 - ${until%\%}) / 100))

mkfifo events
"$irshake" fuzz --llvm "$target" --json "${options[@]}" >events &
campaign=$!
trap 'kill $campaign 2>/dev/null || true; rm -rf "$scratch"' EXIT
while read -r event; do
  printf '%s\n' "$event" >>events.json
  signature=$(jq .signature <<<"$event")
  [[ ${missing[$signature]-} ]] || continue
  unset 'missing[$signature]'
  ((${#missing[@]} > spared)) || kill -INT $campaign 2>/dev/null || true
done <events
wait $campaign
trap 'rm -rf "$scratch"' EXIT

jq -nr --slurpfile defects defects.json --slurpfile events events.json --rawfile own own '
  def seconds: if . == infinite then "not found" else "\(. * 10 | round / 10) s" end;
  def pad($width): " " * ($width - length) + .;
  def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
  def group($title): select(length > 0) | sort_by(.time) | map(.time) as $times
    | ($times | map(select(. < infinite)) | length) as $found
    | "\($title): \($found) of \(length) found (\($found * 100 / length | floor)%), median \($times | median | seconds)",
      (.[] | "\(.time | seconds | pad(11))  \(.case | sub(".*/"; "") | rtrimstr(".case"))  (\(.signature))");
  $defects
  | map(.signature as $signature | .own = (.case | IN($own | split("\n")[]))
    | .time = ([$events[] | select(.signature == $signature).first_seen_s, infinite] | min // infinite))
  | first(group("All")), (map(select(.own | not)) | group("Starting cases")), (map(select(.own)) | group("Found by irshake")),
    ($events | last | "The campaign: \(.programs) cases and \(.findings) findings in \(.elapsed_s | seconds), or \(.cpu_seconds | round) CPU-seconds.")'
