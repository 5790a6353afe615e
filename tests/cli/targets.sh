#!/usr/bin/env bash
# Finding, adding and building targets.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

needs_llvm 14 22
run 0 targets build 14 22
run 0 targets build 22
stderr_lacks building
run 0 targets --json
json_holds 'map(select(.name == "14" or .name == "22") | .built) == [true, true]'
json_holds 'map(.llvm) | . == sort'
prefix=$(jq -r 'select(.name == "22").prefix' "$OUT")
run 0 targets build "$prefix/"
stderr_lacks building

run 2 targets build 12
stderr_has 'LLVM 12 is not supported.*13 and newer'
run 2 targets build nothing
stderr_has "'nothing' is no major version"
run 2 targets build .
stderr_has 'not an LLVM install prefix'
mkdir -p bare/lib/cmake/llvm
echo 'set(LLVM_PACKAGE_VERSION 19.1.0)' >bare/lib/cmake/llvm/LLVMConfig.cmake
run 2 targets build bare
stderr_has 'no headers; install llvm-19-dev'
CONDA_PREFIX=$PWD/bare run 0 targets
stdout_lacks bare

# A failed build leaves nothing that counts as built.
IRSHAKE_CACHE=$PWD/cache CXX=no-such-compiler run 2 targets build 22
stderr_has "'no-such-compiler' was not found"
IRSHAKE_CACHE=$PWD/cache CXX=false run 2 targets build 22
stderr_has 'cannot use target 22'
[[ -z $(find cache -mindepth 1 ! -name '*.lock') ]] || fail "a failed build left files"
IRSHAKE_CACHE=/dev/null/cache run 2 targets build 22
stderr_has IRSHAKE_CACHE

for name in 22 ../up .hidden 'two words'; do
  run 2 targets add "$name" --llvm 22
  stderr_has 'cannot name a target'
done
run 2 targets add mine --llvm 22 --coverage
stderr_has 'need --source'
run 2 targets add mine --llvm 22 --source .
stderr_has 'not an LLVM source tree'
run 0 targets add mine --llvm 22
run 0 targets add mine --llvm "$prefix"
run 2 targets add mine --llvm 14
stderr_has 'target mine exists'
run 0 targets remove mine
run 2 targets remove mine

# An overlay whose subject files define nothing of LLVM's, so the stock definitions stay. The
# folder's name is in each file, so that no earlier run has cached them.
tree="$PWD/sourcé 'tree'"
mkdir -p "$tree"/llvm/lib/{IR,Linker,Transforms/Utils}
for file in IR/{Value,Metadata,Constants,Globals} Linker/{IRMover,LinkModules} \
  Transforms/Utils/{ValueMapper,CloneFunction,CloneModule}; do
  echo "// $SCRATCH" >"$tree/llvm/lib/$file.cpp"
done
echo 'set(LLVM_VERSION_MAJOR 22)' >"$tree/llvm/CMakeLists.txt"
echo '#define GREETING "first"' >"$tree/llvm/lib/Linker/Private.h"
cat >>"$tree/llvm/lib/Linker/IRMover.cpp" <<'END'
#include "Private.h"
#include <cstdio>
static int loaded = std::fputs("overlay says " GREETING "\n", stderr);
END
run 2 targets add patched --llvm 14 --source "$tree"
stderr_has 'source of LLVM 22'
run 0 targets add patched --llvm 22 --source "$tree" --coverage
stderr_has 'overlay says first'
stderr_has 'git does not track .* but lib/IR/Constants.cpp'
run 0 targets build patched
stderr_lacks building

echo '// edited' >>"$tree/llvm/lib/IR/Value.cpp"
run 0 targets --json
json_holds 'any(.name == "patched" and .coverage and (.built | not))'
run 0 targets build patched
stderr_has ': 1 of 11 files to compile'

# Of two processes that want the same adapter, one builds it.
echo '#define GREETING "second"' >"$tree/llvm/lib/Linker/Private.h"
"$IRSHAKE" targets build patched >/dev/null 2>other &
run 0 targets build patched
wait $!
stderr_has 'overlay says second'
[[ $(cat other "$ERR" | grep -c ': 1 of 11 files to compile') == 1 ]] || fail "not built once"

# With git, any changed file counts, committed or not, and the folder itself names an overlay.
commit() { git -C "$tree" add -A && git -C "$tree" -c user.name=test -c user.email=test@example.org commit -qm change; }
export GIT_CONFIG_GLOBAL=/dev/null
git init -q "$tree"
commit
inliner=$tree/llvm/lib/Transforms/Utils/InlineFunction.cpp
echo '#error not ready' >"$inliner"
for target in patched "$tree" patched; do
  run 2 targets build "$target"
  stderr_has 'InlineFunction.cpp:1.*not ready'
  [[ $target == patched ]] || commit
done
rm "$inliner"
install -D /dev/null "$tree/llvm/include/llvm/IR/Value.h"
run 2 targets build patched
stderr_has 'llvm/include/llvm/IR/Value.h has changed.*--baseline'
rm -r "$tree/llvm/include"

echo 'not C++' >>"$tree/llvm/lib/IR/Globals.cpp"
run 2 targets build patched
stderr_has 'lib/IR/Globals.cpp:2'
run 125 bisect "$ROOT/corpus/defects/link-ifunc-dropped.case" --llvm patched

rm -rf "$tree"
run 0 targets
stderr_has 'warning: target patched'
run 0 targets remove patched
