#!/usr/bin/env bash
# Pass pipelines, and the example plugin with and without its mistake.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

needs_llvm 22
read -ra flags < <(llvm-config-22 --cxxflags)
read -ra llvm < <(llvm-config-22 --ldflags --link-shared --libs | xargs)
mkdir 'my plugins'
faulty="$PWD/my plugins/prune.so"
c++ -shared -fPIC "${flags[@]}" "$ROOT/examples/prune.cpp" -o "$faulty"
# One that is linked with libLLVM must not get a second LLVM.
# What it prints as it is loaded and unloaded must stay out of --json.
cat >noise.cpp <<'END'
#include <cstdio>
static struct Noise {
  Noise() { std::puts("loaded"); }
  ~Noise() { std::puts("unloaded"); }
} noise;
END
c++ -shared -fPIC "${flags[@]}" -DFIXED "$ROOT/examples/prune.cpp" noise.cpp -o fixed.so "${llvm[@]}"

cat >twice.case <<'END'
;--- a.ll
@unrelated = global i8 0
define void @f(i32 %x) {
  %sum = add i32 %x, 1
  %square = mul i32 %sum, %sum
  ret void
}
;--- steps
load a
passes a globaldce,function(instnamer,prune),constmerge
END
run 1 replay twice.case --llvm 22 --json
json_holds 'first | .verdict == "skipped" and (.rule | contains("prune"))'
run 0 replay twice.case --llvm 22 --load-pass-plugin fixed.so --json
json_holds 'first.verdict == "pass"'
stderr_has '^loaded'

# The campaign is given the case, so that the test does not depend on the clock.
mkdir corpus
cp twice.case corpus
run 0 fuzz --llvm 22 --passes prune --load-pass-plugin "$faulty" --corpus corpus --time 2s --jobs 1 --json
json_holds 'first.signature == "plugin/Prune::run" and last.mix.passes > 0'
run 0 show 1
stdout_has "fault is in the plugin $faulty, in Prune::run"

stdout_has "irshake replay 1 --llvm 22 --load-pass-plugin '$faulty'"

# A finding runs the plugin that the command line names, and no other.
run 2 replay 1
stderr_has 'loads no code by itself'
run 0 reduce 1 --load-pass-plugin "$faulty" -o small.case
grep -qxF "passes a prune plugin \"$faulty\"" small.case || fail "not reduced: $(cat small.case)"
run 1 replay 1 --load-pass-plugin fixed.so --json
json_holds 'first.verdict == "pass"'
run 2 replay small.case --llvm 22
stderr_has 'small.case:[0-9]+: .*loads no code by itself'

run 2 fuzz --llvm 22 --passes no-such-pass --db unmade.db
stderr_has "no-such-pass.*LLVM 22"
run 2 fuzz --llvm 22 --load-pass-plugin fixed.so --db unmade.db
stderr_has 'needs --passes'
run 2 fuzz --llvm 22 --passes prune --load-pass-plugin twice.case --db unmade.db
stderr_has 'twice.case.*is it a pass plugin'
run 2 fuzz --llvm 14 --llvm 22 --passes prune --load-pass-plugin fixed.so --db unmade.db
stderr_has 'takes one --llvm'
[[ ! -e unmade.db ]] || fail "a campaign that did not start made a database"

for seed in {1..8}; do "$IRSHAKE" generate --llvm 22 --seed "$seed" --passes ready-made; done >"$OUT"
stdout_has '^passes [a-z0-9]+ [a-z]'
stdout_lacks '^passes [a-z0-9]+ function-specialization' # it has another name on this release
