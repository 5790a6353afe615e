# shellcheck shell=bash
# Shared by the benchmarks that build irshake themselves.
set -euo pipefail
export LC_ALL=C
# shellcheck source=scripts/common.bash
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../scripts/common.bash"
build=$root/build

# Prints the script's opening comment, and exits.
usage() {
  sed -n '2,/^[^#]/s/^# \?//p' "$0" | grep -v '^shellcheck' >&2
  exit 2
}

# prepare TARGET [CMAKE TARGET...]: builds $irshake and the adapter, and enters an empty folder.
prepare() {
  "$root/scripts/install-deps" bench
  build=$(realpath -m "$build")
  irshake=$build/irshake
  configure "$build"
  quietly cmake --build "$build" --target irshake "${@:2}"
  quietly "$irshake" targets build "$1"
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch" || exit
}
