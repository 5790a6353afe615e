#!/usr/bin/env bash
# An installation works after it was moved, and serves another project's CTest.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

cmake --install "$(dirname "$IRSHAKE")" --prefix "$PWD/staged" >"$OUT"
mv staged "moved é"
prefix="$PWD/moved é"
IRSHAKE=$prefix/bin/irshake
for file in man/man1/irshake.1 bash-completion/completions/irshake doc/irshake/LICENSE \
  irshake/slurm-campaign irshake/examples; do
  [[ -s $prefix/share/$file ]] || fail "$file was not installed"
done

# The verdicts are the business of the corpus tests.
"$IRSHAKE" replay --bundled --json >"$OUT" || true
json_holds "length == $(find "$ROOT/corpus" -name '*.case' | wc -l)"
json_holds 'all(.case | contains("moved é/share/irshake/corpus/"))'

mkdir -p project/{good,bad}
printf ';--- steps\nnew a\n' >project/good/new.case
printf '; fails: 13-63\n;--- steps\nnew a\n' >project/bad/new.case
cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 4.3)
project(user NONE)
enable_testing()
find_package(irshake REQUIRED)
irshake_add_corpus(good PATHS good LLVM 14 22)
irshake_add_corpus(bad PATHS bad)
END
cmake -S project -B project/build -G Ninja "-DCMAKE_PREFIX_PATH=$prefix" >"$OUT"
ctest --test-dir project/build >"$OUT" 2>"$ERR" && fail "an unexpected pass went unnoticed"
stdout_has 'good-22 .*Passed'
stdout_has 'bad .*Failed'
[[ -s project/build/good-22.junit.xml ]] || fail "no JUnit report"
needs_llvm 14
stdout_has 'good-14 .*Passed'
