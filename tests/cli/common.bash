# shellcheck shell=bash
# Sourced by each command-line test. The test then runs in an empty temporary folder, with the
# executable in $IRSHAKE, the checkout in $ROOT, and no added targets.
set -euo pipefail
: "${IRSHAKE:?set it to the executable}"
IRSHAKE=$(realpath "$IRSHAKE")
ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
export ROOT IRSHAKE_CONFIG=$SCRATCH/config
mkdir "$SCRATCH/work"
cd "$SCRATCH/work"
OUT=$SCRATCH/stdout ERR=$SCRATCH/stderr
touch "$OUT" "$ERR"
INSTALLED=$("$IRSHAKE" targets --json | jq -r .name | xargs)

# Ends the test, naming the line of the test that failed and showing the last command's output.
fail() {
  printf '%s:%s: %s\n--- stdout\n%s\n--- stderr\n%s\n' "$0" "${BASH_LINENO[-2]}" "$*" \
    "$(head -n 100 "$OUT")" "$(head -n 100 "$ERR")" >&2
  exit 1
}

# needs_llvm RELEASE...: skips the rest of the test unless these releases are installed.
needs_llvm() {
  local release
  for release; do
    [[ " $INSTALLED " == *" $release "* ]] && continue
    echo "skipped from here on: LLVM $release is not installed"
    exit 77
  done
}

# run STATUS ARGUMENT...: runs irshake, which must exit with STATUS. Its output is in $OUT and $ERR.
# The tests pin down what LLVM 14 and 22 do, so a run on one that is missing skips the rest.
run() {
  local expected=$1 status=0
  shift
  [[ " $* " != *" --llvm 14 "* ]] || needs_llvm 14
  [[ " $* " != *" --llvm 22 "* ]] || needs_llvm 22
  "$IRSHAKE" "$@" >"$OUT" 2>"$ERR" || status=$?
  ((status == expected)) || fail "irshake $* exited with $status, not $expected"
}

# Such a build has ASan's allocator, and not the guard.
is_sanitized() { grep -qa __asan_report_load "$IRSHAKE"; }

# skip_if_sanitized REASON: skips the rest of the test in such a build.
skip_if_sanitized() {
  is_sanitized || return 0
  echo "skipped from here on, in a sanitized build: $1"
  exit 77
}

# Each takes an extended regular expression.
stdout_has() { grep -qaE -- "$1" "$OUT" || fail "stdout lacks: $1"; }
stdout_lacks() { ! grep -qaE -- "$1" "$OUT" || fail "stdout has: $1"; }
stderr_has() { grep -qaE -- "$1" "$ERR" || fail "stderr lacks: $1"; }
stderr_lacks() { ! grep -qaE -- "$1" "$ERR" || fail "stderr has: $1"; }

# json_holds FILTER: the jq filter is true of the array of the objects on stdout.
json_holds() { jq -es "$1" "$OUT" >/dev/null || fail "the JSON does not satisfy: $1"; }
