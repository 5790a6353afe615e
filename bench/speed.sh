#!/usr/bin/env bash
# speed.sh [--time SECONDS] [--warm-up SECONDS] [--build DIR] [SECTION...]: irshake's speed on
# LLVM 22, as ratios within one run. Times are CPU time unless they say otherwise.
#
#   steps     checked steps against the steps of LLVM's FuzzMutate, on the modules that cases load
#   overhead  a checked replay against bare LLVM with its verifier after each step
#   engines   libFuzzer and AFL++ against the built-in engine
#   shell     cases against a loop of llvm-stress and llvm-link
#   scaling   two workers against one; start-up; peak memory
#   replay    the corpus against starting llvm-link once for each case
#
# The first two run on three kinds of module: small (the generator's), medium (llvm-stress) and real
# (some of irshake's own C, with -g at -O0 and -O2). As in any campaign with --modules, a quarter of
# the modules beside the medium and the real ones are generated.
#
# --time is the length of each measurement (10). --warm-up is that of the campaign that first fills
# the database, so that confirming new findings is not what is measured (20).
# shellcheck source=bench/common.bash
source "$(dirname "$(readlink -f "$0")")/common.bash"

release=22 seconds=10 warm_up=20 sections=()
while (($#)); do
  case $1 in
  --time) seconds=${2-} && shift ;;
  --warm-up) warm_up=${2-} && shift ;;
  --build) build=${2-} && shift ;;
  steps | overhead | engines | shell | scaling | replay) sections+=("$1") ;;
  *) usage ;;
  esac
  shift || usage
done
[[ $seconds,$warm_up =~ ^[1-9][0-9]*,[1-9][0-9]*$ ]] || usage
((${#sections[@]})) || sections=(steps overhead engines shell scaling replay)
prepare $release bench_overhead
llvm_config=llvm-config-$release
tools=$($llvm_config --bindir)
# Core dumps and symbolized stacks would slow the baselines down for nothing.
ulimit -c 0
export LLVM_DISABLE_SYMBOLIZATION=1

# row LABEL FORMAT EXPRESSION: prints what jq makes of the expression.
row() {
  local value
  value=$(jq -n "$3")
  # shellcheck disable=SC2059 # the format is an argument
  printf "  %-58s $2\n" "$1" "$value"
}

# cpu_seconds COMMAND...: of the command and its children, whatever its status.
cpu_seconds() {
  local TIMEFORMAT='%3U + %3S'
  jq -n "$({ time "$@" >/dev/null 2>&1 || true; } 2>&1)"
}

# material KIND: makes the modules once, and sets $material to the options that name them.
material() {
  local seed level file flags
  material=()
  [[ $1 == small ]] && return
  material=(--modules "$1")
  [[ -d $1 ]] && return
  mkdir "$1"
  if [[ $1 == medium ]]; then
    for seed in {1..20}; do "$tools/llvm-stress" -size 300 -seed "$seed" -o "$1/$seed.ll"; done
    return
  fi
  read -ra flags < <(pkg-config --cflags glib-2.0)
  for file in core/{arena,diff,step} results/sql targets/{cache,process}; do
    for level in 0 2; do
      clang-22 -std=c23 -g -O$level -D_GNU_SOURCE -I"$root" "${flags[@]}" -c -emit-llvm "$root/$file.c" \
        -o "$1/${file##*/}$level.bc"
    done
  done
}

# cases KIND: fills the folder KIND.cases with what a campaign runs on such modules.
cases() {
  local seed count=40
  [[ -d $1.cases ]] && return
  mkdir "$1.cases"
  material "$1"
  [[ $1 != small ]] || count=300
  for ((seed = 0; seed < count; seed++)); do
    "$irshake" generate --llvm "$release" --seed "$seed" "${material[@]}" >"$1.cases/$seed.case"
  done
}

# campaign NAME [FUZZ OPTION...]: leaves the totals in NAME.json and the peak memory in NAME.kb. Each
# runs once, from a copy of the same warm database.
campaign() {
  local fuzz=("$irshake" fuzz --llvm "$release" --no-reduce --json --jobs 1)
  [[ -e warm ]] || { mkdir warm && "${fuzz[@]}" --db warm/db --seed 1 --time "${warm_up}s" >/dev/null; }
  [[ -e $1.json ]] && return
  cp -r warm "$1.db"
  env time -f %M -o "$1.kb" "${fuzz[@]}" --db "$1.db/db" --seed 2 --time "${seconds}s" "${@:2}" |
    tail -n 1 >"$1.json"
}

# Linked statically, as the adapter is.
build_fuzzmutate() {
  local source=$root/bench/fuzzmutate.cpp flags libraries
  [[ $build/bench_fuzzmutate -nt $source ]] && return
  read -ra flags < <($llvm_config --cxxflags)
  read -ra libraries < <($llvm_config --link-static --libfiles fuzzmutate asmparser)
  "${CXX:-c++}" -O2 -DNDEBUG -w "${flags[@]}" "$source" "${libraries[@]}" -Wl,--gc-sections \
    -lz -lzstd -o "$build/bench_fuzzmutate"
}

section_steps() {
  build_fuzzmutate
  local kind ours theirs
  for kind in small medium real; do
    material $kind
    campaign $kind "${material[@]}"
    cases $kind
    awk '/^;--- / { if (in_module) printf "%c", 0; in_module = /[.]ll$/; next } in_module' $kind.cases/* |
      "$build/bench_fuzzmutate" "$seconds" >theirs.json 2>/dev/null
    ours=$(jq '.steps / .cpu_seconds' $kind.json) theirs=$(jq '.steps / .cpu_seconds' theirs.json)
    row "$kind: irshake, checked steps a second" %9.0f "$ours"
    row '  FuzzMutate, steps a second' %9.0f "$theirs"
    row '  irshake / FuzzMutate' %9.1fx "$ours / $theirs"
    {
      jq -r '"FuzzMutate died on \(.left_out) of \(.modules) modules; their time is left out."' theirs.json
      jq -r '"irshake met \(.new_findings) new findings. Its steps: " + (.steps as $all | .mix |
        to_entries | sort_by(-.value) | map(select(.value > 0) |
        "\(.key) \(.value * 1000 / $all | round / 10)%") | join(", "))' $kind.json
    } | fold -sw 94 | sed 's/^/    /; s/ $//'
  done
}

section_overhead() {
  local kind result
  for kind in small medium real; do
    cases $kind
    result=$("$build/bench_overhead" $release "$seconds" $kind.cases/*)
    row "$kind: cases that pass" %9d "$result | .cases"
    row '  bare LLVM and its verifier, microseconds a step' %9.1f "$result | .bare_s / .steps * 1e6"
    row '  irshake, microseconds a step' %9.1f "$result | .checked_s / .steps * 1e6"
    row "  irshake's speed / bare LLVM's" %9.0f%% "$result | .bare_s / .checked_s * 100"
  done
}

section_engines() {
  local engine
  campaign small
  for engine in libfuzzer afl; do
    campaign $engine --engine $engine
    row "$engine / built-in, steps for each CPU-second" %9.2fx \
      "[$(<$engine.json), $(<small.json) | .steps / .cpu_seconds] | .[0] / .[1]"
  done
}

stress_and_link() {
  local count=0 end=$((SECONDS + seconds))
  for (( ; !count || SECONDS < end; count++)); do
    "$tools/llvm-stress" -size 20 -seed $((2 * count)) -o a.ll
    "$tools/llvm-stress" -size 20 -seed $((2 * count + 1)) -o b.ll
    "$tools/llvm-link" a.ll b.ll -o /dev/null || return
  done
  echo $count >count
}

section_shell() {
  campaign small
  local ours theirs
  ours=$(jq '.programs / .cpu_seconds' small.json) theirs=$(cpu_seconds stress_and_link)
  theirs=$(jq ". / $theirs" count)
  row 'irshake, cases a second' %9.0f "$ours"
  row 'two llvm-stress and one llvm-link, cases a second' %9.1f "$theirs"
  row 'irshake / shell loop' %9.0fx "$ours / $theirs"
}

# repeat COUNT COMMAND...
repeat() {
  local round
  for ((round = 0; round < $1; round++)); do "${@:2}" || true; done
}

section_scaling() {
  campaign small
  campaign two --jobs 2
  local one two
  one=$(<small.json) two=$(<two.json)
  row 'two workers / one, steps by the clock' %9.2fx "[$two, $one | .steps / .elapsed_s] | .[0] / .[1]"
  row 'two workers / one, steps for each CPU-second' %9.2fx \
    "[$two, $one | .steps / .cpu_seconds] | .[0] / .[1]"
  row 'cores that the two workers got' %9.2f "$two | .cpu_seconds / .elapsed_s"
  printf ';--- steps\nnew a\n' >least.case
  row 'start-up to the first verdict, milliseconds' %9.1f \
    "$(cpu_seconds repeat 20 "$irshake" replay least.case --llvm $release) / 20 * 1000"
  row 'peak memory of the largest process, MiB' %9.0f "$(<small.kb) / 1024"
}

link_each() {
  local case
  for case; do "$tools/llvm-link" "parts/${case##*/}"/*.ll -o /dev/null || true; done
}

# replay_against_link TITLE FILTER
replay_against_link() {
  local cases ours theirs rounds=3
  mapfile -t cases < <(jq -r "select(.verdict != \"skipped\" and $2) | .case" verdicts.json)
  ours=$(cpu_seconds repeat $rounds "$irshake" replay --llvm $release --jobs 1 "${cases[@]}")
  # llvm-link may hang too, and is then given as long as irshake gives a step.
  theirs=$(ulimit -St 2 && cpu_seconds repeat $rounds link_each "${cases[@]}")
  row "$1 (${#cases[@]}): irshake, milliseconds each" %9.2f "$ours / $rounds / ${#cases[@]} * 1000"
  row '  llvm-link, milliseconds each' %9.2f "$theirs / $rounds / ${#cases[@]} * 1000"
  row '  llvm-link / irshake' %9.1fx "$theirs / $ours"
}

section_replay() {
  local case
  "$irshake" replay "$root/corpus" --llvm $release --jobs 1 --json >verdicts.json || (($? == 1))
  for case in "$root"/corpus/*/*.case; do
    mkdir -p "parts/${case##*/}"
    awk -v folder="parts/${case##*/}" '/^;--- / { file = folder "/" $2; next } file { print >file }' "$case"
  done
  replay_against_link 'all cases' true
  replay_against_link 'without hangs' '.oracle != "hang"'
  replay_against_link 'without hangs and crashes' '.oracle != "hang" and .oracle != "crash"'
}

for section in "${sections[@]}"; do
  echo "$section"
  "section_$section"
done
