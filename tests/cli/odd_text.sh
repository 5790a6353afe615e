#!/usr/bin/env bash
# Odd paths and symbol names stay text, from a case through the database to every output.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

folder="my 'cäses' <b>"
database="$folder/é 100%.db"
mkdir "$folder"
export TMPDIR=$PWD/$folder
sed -E 's/([@$])member/\1"<i>\\22\\5C\\0A]]>{{.}}[[é]]`"/g' \
  "$ROOT/corpus/defects/link-left-behind-attachment-unmapped.case" >"$folder/NAME.CASE"

run 0 replay "$folder" --llvm 22 --json
json_holds 'map(.status) == ["XFAIL"]'
run 0 fuzz --llvm 22 --jobs 1 --time 0.1s --no-reduce --corpus "$folder" --db "$database"
run 0 report --db "$database" -o -
stdout_has '@&quot;&lt;i&gt;\\22\\5C\\0A]]&gt;'
stdout_lacks '<i>|<b>/'

# The line that leads to the defect must match the name as LLVM prints it.
run 0 export 1 --db "$database" --as lit --llvm 22
stderr_lacks 'not been tried'
grep -m 1 '^CHECK-DAG: .*\\<i\\>' "$OUT" >checks
sed -n '/^;--- b.ll/,/^;--- /p' "$folder/NAME.CASE" >b.ll
tools=$("$IRSHAKE" targets --json | jq -r 'select(.name == "22") | .prefix')/bin
"$tools/llvm-link" -S b.ll | "$tools/FileCheck" checks 2>"$ERR" || fail "the name does not match"

sed -i '/^; fails:/d' "$folder/NAME.CASE"
run 1 replay "$folder" --llvm 22 --junit "$folder/junit.xml"
xmllint --xpath 'string(//failure)' "$folder/junit.xml" >"$OUT"
stdout_has '"<i>\\22.*]]>'

echo '<project/>' >pom.xml
run 2 replay "$folder" --junit pom.xml
[[ $(<pom.xml) == '<project/>' ]] || fail "--junit overwrote another XML file"

# A module or a case in a wide encoding is refused with that cause.
for encoding in UTF-16 UTF-16LE UTF-16BE UTF-32; do
  iconv -t $encoding <<<'@g = global i8 0' >wide.ll
  run 2 generate --seed 1 --llvm 22 --modules wide.ll
  stderr_has "wide.ll.*the file is $encoding, not UTF-8"
  iconv -t $encoding <<<$';--- steps\nnew a' >wide.case
  run 2 replay wide.case --llvm 22
  stderr_has "wide.case.*the file is $encoding, not UTF-8"
done
