#!/usr/bin/env bash
# What -o does to the file that it names, in each command that has it.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

sqlite3 irshake.db <"$ROOT/tests/results_version_1.sql"
cp irshake.db other.db
sed -n '/^;--- /,$p' "$ROOT/corpus/defects/link-min-flag-absent.case" >a.case
mkdir elsewhere
umask 022

check() {
  run 0 "$@" -o -
  [[ -s $OUT && ! -e - ]] || fail "'-o -' has not printed the result"
  run 2 "$@" -o other.db
  stderr_has 'this is a database'
  cmp irshake.db other.db

  ln -s elsewhere/result link
  run 0 "$@" -o link
  for mode in 640 666; do
    chmod $mode elsewhere/result
    run 0 "$@" -o link
    [[ -L link && $(stat -c %a elsewhere/result) == "$mode" ]] || fail "the link or the mode is lost"
  done
  rm link elsewhere/result
}
check report --force
check export a.case --as case --llvm 22
check reduce a.case --llvm 22
