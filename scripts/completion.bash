# shellcheck shell=bash
# Bash completion for irshake. The words come from the program's own help.

_irshake() {
  local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} words=
  if [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi
  if [[ $word == = ]]; then word=; fi
  if ((COMP_CWORD == 1)); then
    words="$("$program" --help | sed -nE 's/^  ([a-z]+)  .*/\1/p') --help --version"
  elif [[ $previous == --llvm && $word != [./~]* ]]; then
    words=$("$program" targets 2>/dev/null | sed -nE '1!s/^([[:alnum:]_.+-]+) .*/\1/p')
  elif [[ $word == -* ]]; then
    words=$("$program" "$command" --help 2>/dev/null | sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p')
  elif ((COMP_CWORD == 2)); then
    words=$("$program" "$command" --help 2>/dev/null | sed -nE 's/^  or: .*OPTION...\] ([a-z]+).*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _irshake irshake
