#!/usr/bin/env bash
# What all commands share: help, usage errors, output errors, the manual and completion.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

run 0 --version
stdout_has '^irshake [0-9]+\.[0-9]+\.[0-9]+$'
run 2
stderr_has 'Commands:'
run 2 frobnicate
stderr_has "unknown command 'frobnicate'"
run 2 steps extra
stderr_has "unexpected argument 'extra'"
run 2 show
stderr_has 'missing argument'
run 2 replay --db '' x
stderr_has 'the value is empty'
for jobs in 0 -1 2x 99999999999999999999; do
  run 2 replay --jobs "$jobs" x
  stderr_has "--jobs: '$jobs' is not a whole number"
done

"$ROOT/scripts/make-manual" "$IRSHAKE" manual
run 0 --help
mapfile -t commands < <(sed -nE 's/^  ([a-z]+)  .*/\1/p' "$OUT")
((${#commands[@]} > 3)) || fail "the help lists too few commands"
for command in "${commands[@]}"; do
  run 0 "$command" --help
  stdout_has "^Usage: irshake $command "
  run "$([[ $command == bisect ]] && echo 128 || echo 2)" "$command" --no-such-option
  grep -qx ".SS $command" manual || fail "the manual lacks $command"
done
grep -qF '\fB\-\-junit=FILE\fR' manual || fail "the manual lacks an option"

run 0 steps --json
json_holds 'any(.step == "rauw" and .syntax == "VALUE REPLACEMENT")'
for arguments in steps --help; do
  status=0
  "$IRSHAKE" "$arguments" >/dev/full 2>"$ERR" || status=$?
  ((status == 2)) || fail "a failed write gave status $status"
  stderr_has 'cannot write to standard output'
done

# shellcheck source=scripts/completion.bash
source "$ROOT/scripts/completion.bash"
completes_to() {
  local expected=$1
  shift
  COMP_WORDS=("$IRSHAKE" "$@") COMP_CWORD=$#
  _irshake "$IRSHAKE" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  [[ ${COMPREPLY[*]} == "$expected" ]] || fail "'$*' completes to '${COMPREPLY[*]}'"
}
completes_to targets tar
completes_to remove targets rem
completes_to --junit replay --ju
completes_to --jobs replay --jo
completes_to 22 replay --llvm 22
