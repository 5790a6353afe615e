#!/usr/bin/env bash
# At the start of a cycle, main has the next version and none of its changes.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

release=22
needs_llvm "$release"
real=$("$IRSHAKE" targets --json | jq -r "select(.name == \"$release\") | .prefix")
# The adapter is cached under the prefix's path, which is new each time.
export IRSHAKE_CACHE=$SCRATCH/cache

mkdir -p next/bin next/include/llvm next/lib/cmake/llvm
cp "$real/bin/llvm-config" next/bin
ln -s "$real"/lib/libLLVM* next/lib
rm next/lib/libLLVMXRay.a # a build tree has only the libraries that irshake needs
sed -E "s/(set\(LLVM_PACKAGE_VERSION) .*/\1 $((release + 1)).0.0git)/" \
  "$real/lib/cmake/llvm/LLVMConfig.cmake" >next/lib/cmake/llvm/LLVMConfig.cmake
ln -s "$real/include/llvm-c" next/include
ln -s "$real"/include/llvm/* next/include/llvm
rm next/include/llvm/Config
cp -rL "$real/include/llvm/Config" next/include/llvm
sed -Ei "s/(LLVM_VERSION_MAJOR) .*/\1 $((release + 1))/; s/(LLVM_VERSION_(MINOR|PATCH)) .*/\1 0/
  s/(LLVM_VERSION_STRING) .*/\1 \"$((release + 1)).0.0git\"/" next/include/llvm/Config/llvm-config.h

# LLVM 23 does both of these steps differently.
cat >local-type.case <<'CASE'
;--- a.ll
define void @f() !dbg !1 !guid !{i64 1} {
  ret void, !note !2
}
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: "a", directory: ""))
!1 = distinct !DISubprogram(unit: !0, type: !DISubroutineType(types: null))
!2 = !DICompositeType(tag: DW_TAG_class_type, scope: !1)
;--- steps
load a
clone-module a b without @f
clone-function a:@f @g
CASE
# A case that is labelled for the next release's syntax is skipped here, which replay calls a failure.
"$IRSHAKE" replay local-type.case "$ROOT/corpus/intended" --llvm next --json >"$OUT" 2>"$ERR" || true
json_holds 'length > 10 and all(.verdict == "pass" or .verdict == "skipped") and any(.case == "local-type.case" and .verdict == "pass")'
stderr_has "LLVM $((release + 1))\.0\.0git"

# The generator writes no syntax that is still to come.
for seed in {1..12}; do "$IRSHAKE" generate --llvm next --seed "$seed" >"$seed.case"; done
"$IRSHAKE" replay [0-9]*.case --llvm next --json >"$OUT" 2>"$ERR" || true
json_holds 'length == 12 and all(.verdict != "skipped")'
