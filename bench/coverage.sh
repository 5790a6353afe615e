#!/usr/bin/env bash
# coverage.sh --source DIR [--seed S] [--time 10m] [--jobs N] [--build DIR | --irshake FILE]
# [--passes PIPELINE] [--listing FILE]: the lines of the nine subject files that a campaign runs.
# DIR is LLVM 22's source.
#
# The overlay is compiled with clang's source-based coverage. Its counters live in a mapped file, so
# those of a worker that crashes are kept. --listing writes the sources with a count for each line.
# shellcheck source=bench/common.bash
source "$(dirname "$(readlink -f "$0")")/common.bash"

source='' listing='' options=(--seed 1 --time 10m)
while (($#)); do
  (($# > 1)) || usage
  case $1 in
  --source) source=$(realpath "$2") ;;
  --seed | --time | --jobs | --passes) options+=("$1" "$2") ;;
  --build) build=$2 ;;
  --irshake) irshake=$(realpath "$2") ;;
  --listing) listing=$(realpath "$2") ;;
  *) usage ;;
  esac
  shift 2
done
[[ -d $source/llvm ]] && source=$source/llvm
[[ -d $source/lib ]] || usage
if [[ ${irshake-} ]]; then
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch"
else
  prepare 22
fi

# A profile must be read by the tools of the clang that wrote it.
tools=$(dirname "$(readlink -f "$(command -v clang++)")")
export IRSHAKE_CONFIG=$scratch/config
export CXX='clang++ -fprofile-instr-generate -fcoverage-mapping -fcoverage-compilation-dir=.'
CXX+=' -mllvm -runtime-counter-relocation -Wno-unused-command-line-argument'
CXX+=" -fprofile-list=$root/bench/coverage.list"
export LLVM_PROFILE_FILE=$scratch/counts-%m%c.profraw
quietly "$irshake" targets add counted --llvm 22 --source "$source"
quietly "$irshake" targets build counted
"$irshake" fuzz --llvm counted --json "${options[@]}" >events.json &
campaign=$!
until adapter=$(grep -som 1 '/.*/adapter-22-.*\.so$' "/proc/$campaign/maps"); do
  kill -0 $campaign
  sleep 0.1
done
wait $campaign

"$tools/llvm-profdata" merge counts-*.profraw -o counts.profdata
cd "$source"
read_with=("$adapter" "-instr-profile=$scratch/counts.profdata" '-ignore-filename-regex=\.(h|hpp|def|inc)$')
[[ ! $listing ]] || "$tools/llvm-cov" show "${read_with[@]}" -show-instantiations=false >"$listing"
"$tools/llvm-cov" export "${read_with[@]}" -summary-only |
  jq -r '.data[0].files[] | [(.filename | sub(".*/"; "")), (.summary.lines | .covered, .count, .percent)] | @tsv' |
  awk '{ printf "%-18s %5d of %5d lines  %5.1f%%\n", $1, $2, $3, $4 }'
tail -n 1 "$scratch/events.json" |
  jq -r '"The campaign: \(.programs) cases in \(.cpu_seconds | round) CPU-seconds."'
