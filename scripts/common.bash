# shellcheck shell=bash
# Shared by the scripts that build.
root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

# Shows a command's output only if it fails.
quietly() {
  local output status=0
  output=$("$@" 2>&1) || status=$?
  ((status == 0)) || printf '%s\n' "$output" >&2
  return "$status"
}

# configure FOLDER [CMAKE OPTION...]. A folder that exists keeps its generator.
configure() {
  CMAKE_GENERATOR=Ninja quietly cmake -S "$root" -B "$@"
}
