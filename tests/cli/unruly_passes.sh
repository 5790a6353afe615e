#!/usr/bin/env bash
# Passes that block, take their time, start threads or lean on malloc; see tests/plugins/unruly.cpp.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

needs_llvm 22
read -ra flags < <(llvm-config-22 --cxxflags)
c++ -shared -fPIC -w -fno-builtin "${flags[@]}" "$ROOT/tests/plugins/unruly.cpp" -o unruly.so
plugin=(--llvm 22 --load-pass-plugin unruly.so)
for pass in threads pool fork malloc cache compute nap thread-crash thread-leak sleep sleep-deafly; do
  printf ';--- a.ll\n@g = global i8 0\n;--- steps\nload a\npasses a %s\n' "$pass" >"$pass.case"
done
run 0 replay nap.case "${plugin[@]}"

# A blocked pass is waited for, so the other checks run meanwhile.
"$IRSHAKE" replay sleep.case sleep-deafly.case "${plugin[@]}" --jobs 2 --json >blocked.json &
blocked=$!
"$IRSHAKE" fuzz --passes sleep "${plugin[@]}" --jobs 1 --seed 1 --time 2m --json >campaign.json &
campaign=$!
trap 'kill $campaign 2>/dev/null || true; rm -rf "$SCRATCH"' EXIT

# --time does not wait for the step.
run 2 reduce sleep.case "${plugin[@]}" --time 0.1s
stderr_has 'stopped before'

# A campaign that ends before the step does has tested nothing.
run 2 fuzz --passes sleep "${plugin[@]}" --jobs 1 --seed 1 --time 1s --db short.db
stderr_has 'almost nothing was tested'

run 0 replay compute.case threads.case pool.case fork.case cache.case "${plugin[@]}" --jobs 1
run 1 replay thread-crash.case "${plugin[@]}" --json
json_holds 'first | .oracle == "crash" and (.signature | startswith("plugin/"))'
if ! is_sanitized; then
  run 0 replay malloc.case "${plugin[@]}"
  run 1 replay thread-leak.case "${plugin[@]}" --json
  json_holds 'first | .oracle == "memory" and (.signature | startswith("plugin/"))'
fi

wait $blocked && fail "a blocked pass has passed"
cp blocked.json "$OUT"
json_holds '[.[] | select(.oracle == "hang" and (.signature | startswith("plugin/")))] | length == 2'

until grep -q '"signature":"plugin/' campaign.json; do
  kill -0 $campaign || fail "the campaign has missed the hang"
  sleep 0.1
done
kill -TERM $campaign
wait $campaign || fail "the campaign failed"

# A pass that is slow and correct does not reopen its hang.
id=$(jq -s 'map(select(.signature // "" | startswith("plugin/")))[0].id' campaign.json)
run 0 mark "$id" fixed
UNRULY_MENDED=1 "$IRSHAKE" fuzz --passes sleep "${plugin[@]}" --jobs 1 --seed 1 --time 3s --json >"$OUT" 2>"$ERR" ||
  stderr_has 'almost nothing was tested'
run 0 show "$id" --json
json_holds 'first.status == "fixed"'
