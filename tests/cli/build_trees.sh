#!/usr/bin/env bash
# The layouts of LLVM builds, and building adapters for them. Each build here is the installed
# libLLVM behind a small libLLVMCore.so, which says on loading which build it belongs to.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

run 0 targets --json
stock=$(jq -r 'select(.name == "22").prefix' "$OUT")
export IRSHAKE_CACHE=$PWD/cache

# A compiler that logs its arguments, and compiles each of irshake's files only once.
mkdir tools
cat >tools/c++ <<END
#!/usr/bin/env bash
echo "\${0##*/} \$*" >>"$PWD/log"
set -- "\${@/-stdlib=libc++/-pipe}"
[[ " \$*" =~ \ -c\ .*\ targets/adapter/([a-z]+) ]] || exec $(command -v c++) "\$@"
object="$PWD/\${BASH_REMATCH[1]}.o"
[[ -f \$object ]] || $(command -v c++) "\${@:1:\$#-1}" "\$object" -O0 || exit
cp "\$object" "\${!#}"
END
chmod +x tools/c++
ln -s c++ tools/clang++
export PATH=$PWD/tools:$PATH
unset CXX

# make_build NAME PREFIX ROOT LIBRARIES: ROOT gets the headers and the CMake package.
make_build() {
  mkdir -p "$2/bin" "$3/lib/cmake/llvm" "$4"
  ln -s "$stock/include" "$3/include"
  echo 'set(LLVM_PACKAGE_VERSION 22.1.0)' >"$3/lib/cmake/llvm/LLVMConfig.cmake"
  cat >"$2/bin/llvm-config" <<END
#!/bin/sh
case \$* in
--libdir) echo "$PWD/$4" ;;
*--libnames*) ls "$PWD/$4/libLLVMRest.so" >/dev/null && echo libLLVMCore.so libLLVMRest.so ;;
*--link-static*) echo "llvm-config: error: missing: libLLVMSupport.a" >&2 && exit 1 ;;
--cxxflags) echo "\$("$stock/bin/llvm-config" --cxxflags) \${MORE_FLAGS-}" ;;
*) "$stock/bin/llvm-config" "\$@" ;;
esac
END
  chmod +x "$2/bin/llvm-config"
  local library
  library=$(realpath "$stock/lib/libLLVM.so")
  ln -s "$library" "$4/libLLVMRest.so"
  ln -s "$library" "$4/"
  # g++ makes the variable of an inline function unique in the process.
  c++ -x c++ -shared -fPIC -Wl,-soname,libLLVMCore.so -o "$4/libLLVMCore.so" - <<END
#include <cstdio>
inline const char *&name() { static const char *text = "$1"; return text; }
static int loaded = std::fprintf(stderr, "loaded %s\n", name());
namespace llvm { int DisableABIBreakingChecks; }
END
}

make_build good good good good/lib
make_build bad bad bad bad/lib
run 0 targets build ./good ./bad
stderr_has 'loaded good'
stderr_has 'loaded bad'
run 0 replay "$ROOT"/tests/cases/steps/{link,clone-module,rauw}.case --llvm ./good --llvm ./bad --jobs 1
LD_LIBRARY_PATH=$PWD/bad/lib run 0 targets build ./good
stderr_has 'loaded good'
stderr_lacks 'loaded bad'

# Damaged entries of the cache are made again.
truncate -s 20000 cache/adapter*.{so,o}
run 0 targets build ./good
stderr_has '1 of 1 files to compile'

# lld is this strict by default.
CXX='c++ -Wl,--no-undefined-version' run 0 targets build ./good
CXX="sh -c 'echo said on stdout; exit 1'" run 2 targets build ./good
stderr_has 'said on stdout'
stdout_lacks 'said on stdout'

make_build nix dev dev libraries/lib
MORE_FLAGS=-stdlib=libc++ run 0 targets build ./dev
stderr_has 'loaded nix'
grep -q '^clang++ .*-stdlib=libc++' log || fail "libc++ was not used"
! grep -q '^c++ .*-stdlib=libc++' log || fail "g++ was given -stdlib"

make_build release tree/Release tree tree/Release/lib
touch tree/CMakeCache.txt
for name in tree tree/Release; do
  run 0 targets build $name
  stderr_has 'loaded release'
done
cp -r tree/Release tree/Debug
run 2 targets build tree
stderr_has 'several configurations'

echo "set(LLVM_BUILD_MAIN_SRC_DIR \"$PWD\")" >>tree/lib/cmake/llvm/LLVMConfig.cmake
rm tree/Release/lib/libLLVMRest.so
run 2 targets build tree/Release
stderr_has 'run: ninja llvm-config LLVMCore '
run 0 targets needs
stdout_has '^llvm-config LLVMCore .*LLVMPasses'

# An overlay on shared libraries takes their objects, but for those that it replaces.
mkdir -p source/lib/IR good/lib/IR/CMakeFiles/LLVMCore.dir
says() { printf '#include <cstdio>\nstatic int loaded = std::fputs("%s\\n", stderr);\n' "$1"; }
for file in IR/{Value,Metadata,Constants,Globals} Linker/{IRMover,LinkModules} \
  Transforms/Utils/{ValueMapper,CloneFunction,CloneModule}; do
  install -D /dev/null "source/lib/$file.cpp"
done
says 'new Value' >source/lib/IR/Value.cpp
run 2 targets add patched --llvm ./good --source source
stderr_has 'needs LLVM.s static libraries, or a Ninja build tree'
objects=lib/IR/CMakeFiles/LLVMCore.dir
for file in Value Type; do
  says "old $file" | c++ -x c++ -fPIC -c -o "good/$objects/$file.cpp.o" -
done
ln -s libLLVMRest.so good/lib/rest.o
# The objects need a system library, which only the rule for libLLVMSupport names.
echo 'int needed = 1;' | c++ -x c++ -shared -fPIC -o libsystem.so -
echo 'extern int needed; static int loaded = needed++;' | c++ -x c++ -fPIC -c -o good/lib/user.o -
cat >good/build.ninja <<END

build lib/libLLVMCore.so: LINK $objects/Value.cpp.o $objects/Type.cpp.o | lib/libLLVMRest.so
build lib/libLLVMRest.so: LINK lib/rest.o lib/user.o
build lib/libLLVMSupport.so.22.1: LINK
  LINK_LIBRARIES = -Wl,-rpath,/nowhere  -lm  $PWD/libsystem.so  lib/libLLVMDemangle.so.22.1
END
run 0 targets add patched --llvm ./good --source source
stderr_has 'new Value'
stderr_has 'old Type'
stderr_lacks 'old Value'

sed -i s/22.1.0/99.0.0git/ bad/lib/cmake/llvm/LLVMConfig.cmake
run 0 targets build ./bad
stderr_has 'LLVM 99.0.0git is newer than'
