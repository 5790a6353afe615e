#!/usr/bin/env bash
# `review` and `fuzz --baseline`, on a tree whose one source file stands in for LLVM's SplitModule.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

needs_llvm 22
file=tree/llvm/lib/Transforms/Utils/SplitModule.cpp
mkdir -p "$(dirname $file)" tree/llvm/{lib/IR,include/llvm,docs}
echo 'set(LLVM_VERSION_MAJOR 22)' >tree/llvm/CMakeLists.txt
touch tree/llvm/{lib/IR/Constants.cpp,include/llvm/Public.h,docs/Notes.txt} $file

commit() { git -C tree add -A && git -C tree -c user.name=test -c user.email=test@example.org commit -qm "$1"; }

# split_does CODE: each part is an empty module with one variable for each of the original's
# objects, to which the code is applied.
split_does() {
  cat >$file <<END
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/SplitModule.h"
void llvm::SplitModule(Module &whole, unsigned count,
                       function_ref<void(std::unique_ptr<Module>)> deliver, bool, bool) {
  while (count--) {
    auto part = std::make_unique<Module>("part", whole.getContext());
    for (GlobalObject &object : whole.global_objects()) {
      auto *copy = new GlobalVariable(*part, Type::getInt8Ty(whole.getContext()), false,
                                      GlobalValue::ExternalLinkage, nullptr, "copy");
      $1
    }
    deliver(std::move(part));
  }
}
END
}
spoil='copy->setLinkage(GlobalValue::InternalLinkage);'
review=(review tree --jobs 1 --seed 1)

git init -q tree
commit release
split_does ''
commit sound

run 0 "${review[@]}"
stdout_has 'nothing to test'
stdout_has 'give --since'
echo more >tree/llvm/docs/Notes.txt
run 0 "${review[@]}" --json
json_holds 'last.verdict == "nothing to test"'
[[ ! -e irshake.db ]] || fail "a review of nothing made a database"

echo '// more' >tree/llvm/include/llvm/Public.h
run 2 "${review[@]}"
stderr_has 'Public.h.*--baseline'
git -C tree checkout -q .

# A change that nothing runs is harmless, and is named.
split_does $'if (object.getName() == "a name that no module has")\n        copy->setSection("x");'
run 0 "${review[@]}" --time 3s --nfc --db harmless.db
stdout_has '^irshake .*: no change found$'
stdout_has '^- never reached: lib/Transforms/Utils/SplitModule.cpp:11$'

# A valid result that differs is a change, and fails only --nfc.
split_does 'if (object.hasSection()) copy->setSection("moved");'
run 1 "${review[@]}" --time 2m --nfc --fail-fast --db changed.db --json
json_holds 'last.verdict == "not NFC" and any(.change == "changed") and all(.change != "regression")'
run 0 show "$(jq -s 'map(select(.change))[0].id' "$OUT")" --db changed.db --json
json_holds 'first | (.actual | contains("moved")) and (.expected | contains("moved") | not)'
jq -r .case "$OUT" >section.case
read -ra again < <(jq -r .replay "$OUT")
run 1 "${again[@]:1}" --jobs 1
run 0 "${review[@]}" --around section.case --time 0.5s --db changed.db --json
json_holds 'last | .verdict == "no regression found" and .changed > 0'

# A regression comes reduced, and fails on the tree and not on the release.
split_does "if (object.hasComdat()) $spoil"
run 1 "${review[@]}" --time 2m --fail-fast --json
json_holds 'last.verdict == "regression" and last.reached_lines > 0'
id=$(jq -s 'map(select(.change == "regression"))[0].id' "$OUT")
run 0 show "$id" --json
json_holds 'first | .change == "regression" and .known == null and .reduced and (.case | contains("comdat"))'
json_holds 'first.case | split("\n") | length < 14'
jq -r .case "$OUT" >comdat.case
mkdir alike
cp comdat.case alike/look-alike.case
run 1 "${review[@]}" --known alike --corpus alike --fail-fast
run 0 upgrade --known alike --llvm tree
run 0 show "$id" --json
json_holds 'first.known == null'
run 0 replay "$id" --llvm tree
stdout_has '^XFAIL'
run 1 replay "$id" --llvm tree@HEAD
stdout_has '^XPASS'
run 1 fuzz --llvm tree --baseline tree@HEAD --around comdat.case --fail-fast --jobs 1 --db two.db
stdout_has '^- regression: clone-module/invalid/'

# A regression is not lost by being slow, or by coming as the time runs out.
git -C tree stash -q
split_does 'for (volatile bool loops = object.hasComdat(); loops;) {}'
run 1 "${review[@]}" --corpus comdat.case --time 0.1s --db hang.db
stdout_has '^- regression: clone-module/fatal/'
git -C tree checkout -q . && git -C tree stash pop -q

# A fix for functions alone leaves the defect in variables.
commit broken
split_does "if (object.hasComdat() && !isa<Function>(object)) $spoil"
mkdir known
cat >known/comdat-spoils-part.case <<'END'
;--- a.ll
$f = comdat any
define void @f() comdat {
  ret void
}
;--- steps
load a
split a b
END
cat >sibling.case <<'END'
;--- a.ll
$g = comdat any
@g = global i8 0, comdat
;--- steps
load a
split a b
END
run 0 "${review[@]}" --no-bundled --known known --corpus known --corpus sibling.case --time 0.5s --db half.db
stdout_has '^- fixed: comdat-spoils-part \(finding [0-9]+\), but only in part'
id=$(sqlite3 half.db "SELECT finding FROM changes WHERE change = 'fixed'")
run 0 mark "$id" fixed --db half.db
git -C tree stash -q
split_does ''
run 0 "${review[@]}" --no-bundled --known known --corpus known --time 0.5s --db half.db
run 0 show "$id" --db half.db --json
json_holds 'first.status == "fixed"'
git -C tree checkout -q . && git -C tree stash pop -q
run 0 reduce known/comdat-spoils-part.case --llvm tree@HEAD --no-bundled --json
{ echo "; symptom: $(jq -r .text "$OUT" | sed -n 's/^; symptom: //p')" && cat known/comdat-spoils-part.case; } >fixed.case
run 1 fuzz --llvm tree --around fixed.case --corpus sibling.case --fail-on-new --fail-fast --jobs 1 --db around.db
stdout_has '^fixed.case passes, but variants of it have its defect'
run 1 "${review[@]}" --since HEAD~1 --around sibling.case --fail-fast --db since.db

run 2 fuzz --nfc
stderr_has 'needs a --baseline'
run 2 fuzz --llvm 22 --baseline 22
stderr_has 'one build'
needs_llvm 14
run 2 fuzz --llvm 22 --baseline 14 --nfc
stderr_has 'one release'

# Two releases are compared by their findings.
cp "$ROOT/corpus/defects/link-poison-becomes-undef.case" poison.case
run 1 fuzz --llvm 14 --baseline 22 --corpus poison.case --fail-fast --jobs 1 --db releases.db --json
json_holds 'first | .change == "regression" and .known == "link-poison-becomes-undef"'
