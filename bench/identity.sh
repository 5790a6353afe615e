#!/usr/bin/env bash
# identity.sh known|hidden [--llvm 22] [--time D] [--seed 1] [--runs N] [--jobs N] [--build DIR]
# How well campaigns on a stock release, each from an empty database, tell defects apart.
#
#   known    In each run (default 10), does `fuzz --time 1m --fail-on-new` exit with 0?
#   hidden   Without the corpus, how many findings does `fuzz --time 10m` store for each defect? Each
#            stored case is then replayed with the corpus, which names its defect. A finding that
#            the corpus cannot name counts as a duplicate.
# shellcheck source=bench/common.bash
source "$(dirname "$(readlink -f "$0")")/common.bash"

kind=${1-} target=22 first_seed=1 options=()
case $kind in
known) time=1m runs=10 ;;
hidden) time=10m runs=1 ;;
*) usage ;;
esac
shift
while (($#)); do
  (($# > 1)) || usage
  case $1 in
  --llvm) target=$2 ;;
  --time) time=$2 ;;
  --seed) first_seed=$2 ;;
  --runs) runs=$2 ;;
  --jobs) options+=("$1" "$2") ;;
  --build) build=$2 ;;
  *) usage ;;
  esac
  shift 2
done
prepare "$target"

# campaign OPTION...: its exit status is that of fuzz, unless that is an error.
campaign() {
  local status=0
  "$irshake" fuzz --llvm "$target" --time "$time" --seed "$seed" --db "$seed.db" --json \
    "${options[@]}" "$@" >events.json || status=$?
  ((status <= 1)) || exit 2
  return "$status"
}

measure_known() {
  if campaign --fail-on-new; then quiet=$((quiet + 1)); fi
  jq -sr --arg seed "$seed" '"seed \($seed): \(last.findings) findings in \(last.cpu_seconds | round) CPU-seconds; new: "
    + (map(select(.new).signature) | if . == [] then "none" else join(" ") end)' events.json
}

measure_hidden() {
  campaign --no-bundled
  mkdir "$seed"
  sqlite3 "$seed.db" "SELECT writefile('$seed/' || finding || '-' || id || '.case', text) FROM cases" >/dev/null
  "$irshake" replay "$seed" --llvm "$target" --json >verdicts.json || (($? == 1))
  jq -sr --slurpfile events events.json '
    group_by(.case | sub("-.*"; "")) | map(map(.known | values) | unique) as $names
    | ($names | add | unique | length) as $defects
    | "\($names | length) findings for \($defects) defects in \($events | last.cpu_seconds | round) CPU-seconds: "
      + "\(($names | length) / $defects * 100 | round / 100) each. \($names | map(select(. == [])) | length) have no name, "
      + "and \($names | map(select(length > 1)) | length) hold two defects."' verdicts.json
}

quiet=0
for ((seed = first_seed; seed < first_seed + runs; seed++)); do "measure_$kind"; done
[[ $kind != known ]] || echo "$quiet of $runs campaigns found nothing new."
